#pragma once

#include "lib/analysis/quantization.h"

// What ONNX Runtime's optimizer does to the Q/DQ around a Resize.
namespace resize_fix {

// The scale and zero point of a Q or DQ node. Returns nothing if the zero point is omitted, because
// the optimizer needs an explicit one.
std::optional<Grid> parametersOf(const Graph& graph, const Node& node);

// The DequantizeLinear that the optimizer would see in front of the node, or null.
const Node* dequantizeBefore(const Graph& graph, const Node& node);

// Whether the optimizer would drop the DQ before the node and the Q after it, so that the node
// computes on 8-bit data.
bool wouldDropPairs(const Graph& graph, const Node& resize);

}  // namespace resize_fix
