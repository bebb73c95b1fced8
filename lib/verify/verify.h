#pragma once

#include "lib/pipeline/pipeline.h"
#include "lib/report/outcome.h"
#include "lib/verify/verify_options.h"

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
Verification verify(const Change& change, const VerifyOptions& options);

}  // namespace resize_fix
