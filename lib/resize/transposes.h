#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// NHWC to NCHW, or back.
bool isLayoutChange(const Integers& order);

// The Transpose that ONNX Runtime's optimizer would move past this Resize: a layout change before
// it, where another Transpose follows. The optimizer looks through elementwise operators. It puts
// Transposes around each quantized Conv, so the result may also be such a Conv.
const Node* transposeMovedPast(const Node& resize);

}  // namespace resize_fix
