#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// Infers the output of the most common nodes in their simple cases: activations, arithmetic,
// Concat and Conv. onnx's inference gives the same result, but a model is inferred several times,
// and going through Protobuf would take most of the run time. Returns nothing for any other node,
// or for one whose inputs do not fit.
std::optional<Facts> inferPlainNode(const Node& node, const InputFacts& inputs);

}  // namespace resize_fix
