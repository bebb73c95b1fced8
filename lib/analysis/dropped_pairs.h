#pragma once

#include "lib/analysis/quantization.h"

// What ONNX Runtime's optimizer does to the Q/DQ around a Resize.
namespace resize_fix {

// The optimizer needs the zero point written out.
std::optional<Grid> parametersOf(const Graph& graph, const Node& node);

// The DequantizeLinear that the optimizer would see in front of the node, or null.
const Node* dequantizeBefore(const Graph& graph, const Node& node);

// Whether it would drop the DQ before the node and the Q after it, and so work on 8 bits.
bool wouldDropPairs(const Graph& graph, const Node& resize);

}  // namespace resize_fix
