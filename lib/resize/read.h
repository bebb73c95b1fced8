#pragma once

#include <optional>

#include "lib/graph/graph.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// The positions of a node's inputs, which depend on its operator and opset.
struct Slots {
  // An input that this version does not have.
  static constexpr size_t kNone = SIZE_MAX;
  size_t roi = kNone;
  size_t scales = kNone;
  size_t sizes = kNone;
};
Slots slotsOf(const Node& node);

bool isResize(const Node& node);

// Whether an input may hold values: it is neither omitted nor an empty tensor.
bool isGiven(const Facts* input);

// The `axes` attribute counted from the front; all axes if there is none. Nothing if it is invalid.
std::optional<std::vector<size_t>> listedAxes(const Node& node, size_t rank);

// Returns nothing if the node has no single interpretation: an attribute has an unknown value, or
// scales and sizes are both given, both missing, or of the wrong type or element count. The values
// in the result may still be ones that cannot run.
std::optional<Resize> readResize(const Node& node, const InputFacts& inputs);
std::optional<Resize> readResize(const Graph& graph, const Node& node);

// Reads the node as if it had these scales or sizes in place of its own.
std::optional<Resize> readWith(const Graph& graph, const Node& node, const Terms& values,
                               bool asSizes);

// Nothing if an attribute has a value that ONNX does not define.
std::optional<Kernel> readKernel(const Node& node);
// The scales of an Upsample from before opset 9, which are attributes.
std::optional<Numbers> scalesAttributeOf(const Node& node);

Facts inferResize(const Node& node, const InputFacts& inputs, Symbols& symbols);
// The shape inference that a Graph is constructed with.
std::unique_ptr<Inference> inferenceFor(const ModelFile& file);

}  // namespace resize_fix
