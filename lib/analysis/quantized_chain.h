#pragma once

#include <map>

#include "lib/analysis/interval.h"
#include "lib/graph/operand.h"

namespace resize_fix {

// The operators that compute one input of a Resize, seen without the quantization among them.
class QuantizedChain {
 public:
  QuantizedChain(const Graph& graph, const Value& end);

  // The first DequantizeLinear found; null if the chain has none.
  [[nodiscard]] const Node* dequantize() const { return dequantize_; }
  // Whether the file stores some constants only as quantized integers, so that the original floats
  // are lost.
  [[nodiscard]] bool hasStoredIntegers() const { return !stored_.empty(); }
  [[nodiscard]] bool allStoredSnap() const;

  // What the input would be with each stored value at its likeliest, or at one end of its interval.
  enum class Pick : uint8_t { Likeliest, Low, High };
  [[nodiscard]] Facts evaluate(Pick pick) const;

  // Whether all the values that the chain reads are available to rebuild() in front of `anchor`.
  [[nodiscard]] bool canRebuildAt(const Node& anchor) const;
  // A copy of the chain without Q and DQ. The original stays for its other consumers.
  [[nodiscard]] Operand rebuild() const;

 private:
  struct Stored {
    Integers shape;
    std::vector<Interval> intervals;
    [[nodiscard]] Constant pick(Pick pick) const;
  };
  [[nodiscard]] bool isLink(const Value& value) const;
  bool explore(const Value& value);
  bool exploreDequantize(const Value& value);

  const Graph& graph_;
  const Value& end_;
  const Node* dequantize_ = nullptr;
  // Values that quantization has touched, each after those it is computed from.
  Values touched_;
  // The values of the chain, and for those that were explored whether quantization has touched
  // them.
  std::map<const Value*, std::optional<bool>> links_;
  std::map<const Value*, const Value*> bypass_;
  std::map<const Value*, Stored> stored_;
};

}  // namespace resize_fix
