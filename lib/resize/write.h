#pragma once

#include "lib/graph/operand.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// Where the graph holds one element of a scales, sizes or roi list that is known only at run time.
struct Source {
  const Value* tensor;
  // The index of an element of `tensor` or, with `isDimension`, of one of its axes.
  size_t index;
  bool isDimension = false;
  Ratio factor{};
};

// A node with everything that is needed to write it. If `resize` has no tensor for a list (scales,
// sizes or roi), a new one is built. Each of its elements comes from a Source, or else is a
// constant or a fixed fraction of the input's size.
struct WholeNode {
  Resize resize;
  // The key is the axis.
  std::map<size_t, Source> sources{};
  // The key is the position in a roi that covers every axis.
  std::map<size_t, Source> roiSources{};

  // The same node, prepared so that its lists are built again. `free` is the node at other shapes
  // of the model's inputs. An element that is not known in `free` is read from the tensor that
  // holds it now.
  static WholeNode takenApart(const Resize& resize, const Resize& free, const Value& data);
};

// Sets `resize.spelling` to what writeResize produces: explicit attributes, and the placeholders of
// the node's opset. From opset 13 an unused roi is an empty name, unless `emptyRoiTensor` is set.
void setWrittenSpelling(Resize& resize, bool emptyRoiTensor);

// Edits the node so that it expresses `resize`, which must exist in the node's opset. Attributes
// that already have the correct value stay as they are.
void writeResize(Graph& graph, const Node& node, const Resize& resize);
// Like writeResize, for a node that may not be valid in its opset yet. If its sampling does not
// change, the node keeps its operator and its sampling attributes.
void writeWholeNode(Graph& graph, const Node& node, const WholeNode& whole);

// The scales or sizes of a node that reads `data`.
Operand listOf(const Graph& graph, const Value* data, const WholeNode& whole);

// The node's inputs with `list` as its only scales or sizes, and the placeholders of its opset.
std::vector<Operand> inputsWith(const Graph& graph, const Node& node, Operand roi, Operand list,
                                bool isSizes);

}  // namespace resize_fix
