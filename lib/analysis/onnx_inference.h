#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// onnx's own inference for one node; one entry an output, empty where it knows nothing.
std::vector<Facts> inferWithOnnx(const Node& node, const InputFacts& inputs);

// The node, with the attributes that its function's call gives it.
onnx::NodeProto resolvedProto(const Node& node);

// Dimensions that are not numbers come back unknown.
Facts factsOfType(const onnx::TypeProto& type);
onnx::TypeProto typeOfFacts(const Facts& facts);

}  // namespace resize_fix
