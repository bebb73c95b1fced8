#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// Adds what onnx's inference lacks: symbols through convolutions and Reshape, which dimensions vary
// with the model's inputs, and the custom operators of quantizers.
void refineShapes(const Node& node, const InputFacts& inputs, std::vector<Facts>& outputs,
                  Symbols& symbols);

// The output shape of a Concat or QLinearConcat; nothing if the parts do not fit or are unknown.
std::optional<Terms> concatenatedShape(const Node& node, const InputFacts& parts);

// The inputs that the node broadcasts against each other; none for other nodes.
std::vector<size_t> broadcastInputs(const Node& node);

// Whether it is a convolution or a pool.
bool slidesWindow(const Node& node);

// Whether the node's output has the shape of its first input, whatever that is.
bool keepsShape(const Node& node);

}  // namespace resize_fix
