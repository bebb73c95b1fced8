#pragma once

#include "lib/execute/time_limit.h"
#include "lib/execute/verification.h"
#include "lib/gate/context.h"

namespace resize_fix {

// One run of the pipeline.
struct Change {
  const ModelFile& original;
  const ModelFile& result;
  const Report& report;
  const Request& options;
  const Pipeline& pipeline;
};

// Runs both models in ONNX Runtime, in a forked process. docs/verify.md gives the method.
Verification verify(const Change& change, const VerifyOptions& options, TimeLimit& time);

// Runs the checks, and turns what they throw into the verdict.
Verification verdictOf(const TimeLimit& time, const std::function<void(Verification&)>& checks);

// The model with --input-shape and --input-value applied, and nothing else.
ModelFile pinnedOf(const ModelFile& original, Request options, const Pipeline& pipeline);
// The original after the repairs alone, with these options.
void repairOnly(ModelFile& model, Request options, const Pipeline& pipeline);
// The original after the repairs alone, but each node that is told how to sample is not replaced,
// and is still a Resize.
ModelFile unloweredOf(const ModelFile& original, const Request& options, const Pipeline& pipeline);

}  // namespace resize_fix
