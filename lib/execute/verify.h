#pragma once

#include "lib/driver/pipeline.h"
#include "lib/execute/time_limit.h"
#include "lib/report/outcome.h"

namespace resize_fix {

// One run of the pipeline.
struct Change {
  const ModelFile& original;
  const ModelFile& result;
  const Report& report;
  const Options& options;
  std::span<const Pass> passes;
};

// Runs both models in ONNX Runtime, in a forked process. docs/verify.md gives the method.
Verification verify(const Change& change, const VerifyOptions& options, TimeLimit& time);

// Runs the checks, and turns what they throw into the verdict.
Verification verdictOf(const TimeLimit& time, const std::function<void(Verification&)>& checks);

// The original after the repairs alone, with these options.
void repairOnly(ModelFile& model, const Options& options, std::span<const Pass> passes);
// The same, but each node that is told how to sample is still a Resize.
ModelFile unloweredOf(const ModelFile& original, const Options& options,
                      std::span<const Pass> passes);

}  // namespace resize_fix
