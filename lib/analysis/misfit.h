#pragma once

#include "lib/graph/graph.h"

// Shapes that contradict each other.
namespace resize_fix {

// Whether the node certainly cannot take the shapes of its inputs.
bool misfits(const Graph& graph, const Node& node);

// Whether a declared dimension or rank of the value is not the inferred one.
bool contradicts(const DeclaredShape& declared, const Terms& shape);

// ONNX Runtime folds a Shape to what onnx's inference says, also where the tensor comes out
// otherwise. Returns the convolution or pool that would cause that for this value, or null.
const Node* findMisinferred(const Graph& graph, const Value& value);

// Whether the node is an If whose branches may give different shapes.
bool hasUnlikeBranches(const Graph& graph, const Node& node);

// Before opset 11 the branches of an If must give one shape. Runtimes load a model that breaks this
// rule only for as long as they cannot infer the shapes. Returns such an If, or null.
const Node* findUnlikeBranches(const Graph& graph);

}  // namespace resize_fix
