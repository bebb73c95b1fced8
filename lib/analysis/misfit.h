#pragma once

#include "lib/graph/graph.h"

// Shapes that contradict each other.
namespace resize_fix {

// Whether the node certainly cannot take the shapes of its inputs.
bool misfits(const Graph& graph, const Node& node);

// Whether a declared dimension or the declared rank differs from the inferred one.
bool contradicts(const DeclaredShape& declared, const Terms& shape);

// ONNX Runtime folds a Shape node to the result of onnx's shape inference, even if the tensor has
// another shape at run time. Returns the convolution or pool that would cause such a difference for
// this value, or null.
const Node* findMisinferred(const Graph& graph, const Value& value);

// Whether the node is an If whose branches may give different shapes.
bool hasUnlikeBranches(const Graph& graph, const Node& node);

// Before opset 11 the branches of an If must give one shape. Runtimes load a model that breaks this
// rule only for as long as they cannot infer the shapes. Returns such an If, or null.
const Node* findUnlikeBranches(const Graph& graph);

}  // namespace resize_fix
