#pragma once

#include <algorithm>

#include <optional>

#include "lib/graph/graph.h"

namespace resize_fix {

// The lowest and highest value of a tensor. Quantizers always include 0 in the range.
struct Bounds {
  double low = 0;
  double high = 0;

  [[nodiscard]] Bounds including(const Bounds& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  // How far these reach past `outer`.
  [[nodiscard]] double beyond(const Bounds& outer) const {
    return std::max({0.0, outer.low - low, high - outer.high});
  }
};

// The values that a quantized tensor can hold.
struct Grid {
  ElementType type;
  double scale;
  double zeroPoint;

  // The grid of a QuantizeLinear or DequantizeLinear. Returns nothing unless its parameters are
  // constant and per-tensor.
  static std::optional<Grid> of(const Graph& graph, const Node& node);

  [[nodiscard]] Bounds bounds() const;
  [[nodiscard]] double quantize(double value) const;
  [[nodiscard]] double dequantize(double steps) const { return (steps - zeroPoint) * scale; }
  bool operator==(const Grid&) const = default;
};

// The grids of the DQ before a node and of the Q after it.
struct Quantization {
  Grid input;
  // This is set only if the node's only consumer is one Q, with constant parameters of the same
  // type.
  std::optional<Grid> output{};

  // Returns nothing unless the node lies between a per-tensor DQ of 8 or 16 bits and a Q.
  static std::optional<Quantization> around(const Graph& graph, const Node& node);
  [[nodiscard]] bool has8Bits() const { return rangeOf(input.type).second <= UINT8_MAX; }
};

// Max(x, x), which keeps ONNX Runtime's optimizer from seeing a Resize between Q and DQ.
bool isBarrier(const Node* node);

}  // namespace resize_fix
