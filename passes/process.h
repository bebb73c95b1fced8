#pragma once

#include "lib/driver/job.h"
#include "passes/passes.h"

// The library's entry point. It does everything that the command does with one model.
namespace resize_fix {

struct Settings {
  Options options{};
  // Set to run the result in ONNX Runtime before it is written.
  std::optional<VerifyOptions> verify{};
  Trace trace{};
  WriteOptions write{};
  std::span<const Pass> passes = allPasses();
  Log log{};
  Progress progress{};
  // Set this to let the caller's own program run each Resize, and choose the replacement from the
  // results.
  std::optional<RunnerOptions> runner{};
};

// Reads, repairs, verifies and writes. What goes wrong is in the outcome; nothing is thrown.
inline Outcome process(const Job& job, const Settings& settings = {}) {
  return runJob(job, settings.options, settings.verify, settings.write, settings.passes,
                settings.trace, settings.log, settings.progress, settings.runner);
}

}  // namespace resize_fix
