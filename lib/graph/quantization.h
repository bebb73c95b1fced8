#pragma once

#include <optional>

#include "lib/graph/graph.h"

namespace resize_fix {

// The values that a quantized tensor can hold.
struct Grid {
  ElementType type;
  double scale;
  double zeroPoint;

  // Of a QuantizeLinear or DequantizeLinear. Nothing unless its parameters are constant, and hold
  // for the whole tensor.
  static std::optional<Grid> of(Graph& graph, const Node& node);

  [[nodiscard]] double quantize(double value) const;
  [[nodiscard]] double dequantize(double steps) const { return (steps - zeroPoint) * scale; }
  bool operator==(const Grid&) const = default;
};

// Max(x, x), which keeps ONNX Runtime's optimizer from seeing a Resize between Q and DQ.
bool isBarrier(const Node* node);

}  // namespace resize_fix
