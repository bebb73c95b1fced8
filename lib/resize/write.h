#pragma once

#include "lib/graph/builder.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// Sets the spelling to what writeResize gives: attributes written out, and the placeholders of
// its opset. From opset 13 an unused roi is an empty name, unless `emptyRoiTensor`.
void setWrittenSpelling(Resize& resize, bool emptyRoiTensor);

// Makes the node say `resize`, which must exist in its opset. Attributes that already have the
// right value stay as they are.
void writeResize(Graph& graph, const Node& node, const Resize& resize);
const Value* addResize(Builder& builder, const Value* input, const Resize& resize);

// Has the node read `parameter` as its only scales or sizes, with its opset's placeholders.
void setParameter(Graph& graph, const Node& node, const Value* parameter, bool isSizes);

// A tensor of sizes. A length that is not constant must be a fixed fraction of the input's.
const Value* addSizes(Builder& builder, const Value* input, const Terms& inputShape,
                      const Terms& sizes);

// An empty float tensor, to stand for an unused input.
const Value* addPlaceholder(Graph& graph, const Node& node);

}  // namespace resize_fix
