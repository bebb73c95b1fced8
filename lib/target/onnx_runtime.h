#pragma once

#include "lib/resize/resize.h"

// Users check their models on ONNX Runtime's CPU provider, so it matters whatever the target is.
namespace resize_fix {

// Whether the newest release of ONNX Runtime has a kernel for the node.
bool onnxRuntimeRuns(Resize node);

// Whether ONNX Runtime computes a wrong result at the node's static dimensions, for example by
// copying an axis that it should resample. Differences in how it rounds ties do not count.
bool onnxRuntimeMiscomputes(const Resize& node);

}  // namespace resize_fix
