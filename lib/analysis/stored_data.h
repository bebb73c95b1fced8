#pragma once

#include <functional>

#include "lib/graph/graph.h"

// Tensors that follow from what the file stores, and are too large for Facts to hold their values.
namespace resize_fix {

// The tensor of an initializer or a Constant node; null for any other value.
const onnx::TensorProto* tensorOf(const Value& value);

// Whether the value is independent of the contents of the model's inputs, except for inputs that
// have a default.
bool followsFromStoredData(const Value& value);

// Whether it follows from stored tensors and static shapes alone. This reads no large tensor.
bool isDecidedByFile(const Graph& graph, const Value& value);

// Computes the output of a node from its first input, for operators that are not folded otherwise.
using FoldOther = std::function<std::optional<Constant>(const Node&, Constant)>;

// Returns nothing if a tensor in the computation has more than `mostElements` elements, may be
// overridden, or comes from an operator that we do not fold.
std::optional<Constant> computeFromStoredData(const Graph& graph, const Value& value,
                                              int64_t mostElements,
                                              const FoldOther& foldOther = {});

}  // namespace resize_fix
