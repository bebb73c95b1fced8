#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// Runs onnx's own inference on one node. Returns one entry per output, which is empty if onnx
// infers nothing.
std::vector<Facts> inferWithOnnx(const Node& node, const InputFacts& inputs);

// The node, with the attributes that its function's call gives it.
onnx::NodeProto resolvedProto(const Node& node);

// Dimensions that are not numbers come back unknown.
Facts factsOfType(const onnx::TypeProto& type);
onnx::TypeProto typeOfFacts(const Facts& facts);

}  // namespace resize_fix
