#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// The output of the commonest nodes in their plainest form: activations, arithmetic and Conv. That
// is what onnx's inference gives too, but a model is inferred several times over, and the way
// through Protobuf would take most of a run. Nothing for any other node, or one that does not fit.
std::optional<Facts> inferPlainNode(const Node& node, const InputFacts& inputs);

}  // namespace resize_fix
