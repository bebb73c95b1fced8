#pragma once

#include <optional>

#include "lib/graph/graph.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// Where a node of this operator and opset keeps its inputs.
struct Slots {
  // An input that this version does not have.
  static constexpr size_t kNone = SIZE_MAX;
  size_t roi = kNone;
  size_t scales = kNone;
  size_t sizes = kNone;
};
Slots slotsOf(const Node& node);

bool isResize(const Node& node);

// Whether an input is there and may hold something: not left out, and not an empty tensor.
bool isGiven(const Facts* input);

// The `axes` attribute counted from the front; all axes if there is none. Nothing if it is invalid.
std::optional<std::vector<size_t>> listedAxes(const Node& node, size_t rank);

// Nothing if the node has no one reading: an unknown attribute value, or scales and sizes that are
// both given, missing, or of the wrong type or length. The values need not be runnable.
std::optional<Resize> readResize(const Node& node, const InputFacts& inputs);
std::optional<Resize> readResize(const Graph& graph, const Node& node);

// The node as it would read with these scales or sizes in place of its own.
std::optional<Resize> readWith(const Graph& graph, const Node& node, const Terms& values,
                               bool asSizes);

// Nothing if an attribute has a value that ONNX does not define.
std::optional<Kernel> readKernel(const Node& node);
// The scales of an Upsample from before opset 9, which are attributes.
std::optional<Numbers> scalesAttributeOf(const Node& node);

Facts inferResize(const Node& node, const InputFacts& inputs, Symbols& symbols);
// What a Graph is made with.
std::unique_ptr<Inference> inferenceFor(const ModelFile& file);

}  // namespace resize_fix
