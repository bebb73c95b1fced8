#pragma once

#include "lib/io/write_model.h"
#include "lib/report/outcome.h"
#include "lib/verify/verify_options.h"
#include "passes/passes.h"

// The library's front door: all that the command does with one model.
namespace resize_fix {

struct Job {
  // "-" is standard input or output.
  std::string input;
  // Empty to check only.
  std::string output{};
  bool createsFolders = false;
  bool writesOnlyChanges = false;
};

struct Settings {
  Options options{};
  // Set to run the result in ONNX Runtime before it is written.
  std::optional<VerifyOptions> verify{};
  Trace trace{};
  WriteOptions write{};
  std::span<const Pass> passes = allPasses();
};

// Reads, repairs, verifies and writes. What goes wrong is in the outcome; nothing is thrown.
Outcome process(const Job& job, const Settings& settings = {});

}  // namespace resize_fix
