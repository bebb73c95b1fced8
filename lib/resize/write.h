#pragma once

#include "lib/graph/operand.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// Where the graph has one number of a list known only at run time.
struct Source {
  const Value* tensor;
  // Of one of its elements, or with `isDimension` of one of its axes.
  size_t index;
  bool isDimension = false;
  Ratio factor{};
};

// A whole node, with all that it takes to write it. A list that has no tensor in `resize` is made
// anew: each of its numbers has a source, or else is a constant or a fixed fraction of the input's
// size.
struct WholeNode {
  Resize resize;
  // By axis.
  std::map<size_t, Source> sources{};
  // By place in a roi for every axis.
  std::map<size_t, Source> roiSources{};

  // The same node, whose lists are to be made anew. A number that `free`, the node at other shapes
  // of the model's inputs, does not know is taken from the tensor that has it now.
  static WholeNode takenApart(const Resize& resize, const Resize& free, const Value& data);
};

// Sets the spelling to what writeResize gives: attributes written out, and the placeholders of
// its opset. From opset 13 an unused roi is an empty name, unless `emptyRoiTensor`.
void setWrittenSpelling(Resize& resize, bool emptyRoiTensor);

// Makes the node say `resize`, which must exist in its opset. Attributes that already have the
// correct value stay as they are.
void writeResize(Graph& graph, const Node& node, const Resize& resize);
// The same for a node that may not fit its opset yet: while it samples as before, it keeps its
// operator and the attributes that say how it samples.
void writeWholeNode(Graph& graph, const Node& node, const WholeNode& whole);

// The scales or sizes of a node that reads `data`.
Operand listOf(const Graph& graph, const Value* data, const WholeNode& whole);

// The node's inputs with `list` as its only scales or sizes, and the placeholders of its opset.
std::vector<Operand> inputsWith(const Graph& graph, const Node& node, Operand roi, Operand list,
                                bool isSizes);

}  // namespace resize_fix
