#pragma once

#include <functional>

#include "lib/graph/graph.h"

// Tensors that follow from what the file stores, and are too large for Facts to hold their values.
namespace resize_fix {

// Of an initializer or a Constant node; null for any other value.
const onnx::TensorProto* tensorOf(const Value& value);

// Whether no input's values go into it, unless that input has a default.
bool followsFromStoredData(const Value& value);

// Whether it follows from stored tensors and static shapes alone. This reads no large tensor.
bool isDecidedByFile(const Graph& graph, const Value& value);

// The output of a node that is not folded otherwise, from its first input.
using FoldOther = std::function<std::optional<Constant>(const Node&, Constant)>;

// Nothing if a tensor on the way is larger, may be overridden, or is made by an operator that we do
// not fold.
std::optional<Constant> computeFromStoredData(const Graph& graph, const Value& value,
                                              int64_t mostElements,
                                              const FoldOther& foldOther = {});

}  // namespace resize_fix
