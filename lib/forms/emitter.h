#pragma once

#include <map>
#include <optional>

#include "lib/graph/builder.h"
#include "lib/target/target_set.h"

namespace resize_fix {

// The values that a tensor can hold.
struct Range {
  double low = 0;
  double high = 0;

  [[nodiscard]] Range times(double factor) const;
  [[nodiscard]] Range plus(const Range& other) const {
    return {low + other.low, high + other.high};
  }
  [[nodiscard]] Range including(const Range& other) const;
};

// How the data that reaches a Resize is quantized.
struct Quantization {
  const Node* dequantize;
  ElementType type;
  Range range;
  // The first Q after the node, if its parameters are constant, and the values that it can hold.
  const Node* quantize = nullptr;
  Range outputRange{};

  // Nothing unless the node lies between Q and DQ with constant parameters for the whole tensor.
  static std::optional<Quantization> around(Graph& graph, const Node& resize);
};

// A Builder for the operators that carry a Resize's data. If that is to stay quantized, it puts
// a Q/DQ pair between each two of them; the model's own pairs stand at either end.
class Emitter : public Builder {
 public:
  Emitter(Graph& graph, const Node& anchor, const Value* input, const TargetSet& targets,
          std::optional<Quantization> quantization);

  [[nodiscard]] const std::optional<Quantization>& quantization() const { return quantization_; }

  [[nodiscard]] const TargetSet& targets() const { return targets_; }

  // Pass each data input through this.
  const Value* use(const Value* value);
  // Records the range of a new tensor. Without one, it has that of `like`.
  const Value* ranged(const Value* value, const Range& range);
  const Value* sameRange(const Value* value, const Value* like) {
    return ranged(value, rangeOf(like));
  }
  // Puts an interpolated result on the grid of the model's own Q, so that it can still be reshaped:
  // Qualcomm's NPU loses tens of 16-bit steps where data is only moved to another grid.
  const Value* onOutputGrid(const Value* value);
  [[nodiscard]] Range rangeOf(const Value* value) const;

  // Operators that only move data, spelled around the targets' faults.
  const Value* gathered(const Value* data, const Integers& indices, size_t axis);
  // The same with Slice and Concat.
  const Value* joinedSlices(const Value* data, const Integers& indices, size_t axis);
  const Value* reshaped(const Value* data, const Integers& shape);
  const Value* transposed(const Value* data, const Integers& order);
  const Value* sliced(const Value* data, size_t axis, int64_t begin, int64_t end, int64_t step = 1);
  const Value* padded(const Value* data, const Integers& pads, std::optional<Constant> fill = {});

  // Interpolation weights, quantized if the data is.
  const Value* weights(Constant constant);

 private:
  Values parametersFor(const Range& range);
  const Value* addLikeModel(std::string_view op, const Value* input, const Values& parameters);

  const Value* paddedByGather(const Value* data, const Integers& shape, const Integers& pads,
                              const std::optional<Constant>& fill);

  const TargetSet& targets_;
  std::optional<Quantization> quantization_;
  std::map<const Value*, Range> ranges_;
  std::map<const Value*, const Value*> dequantized_;
};

// Each run of adjacent indices, as its first and its end.
std::vector<std::pair<int64_t, int64_t>> runsOf(const Integers& indices);
// [length, 1, ...], which broadcasts along `axis`.
Integers shapeAlong(size_t axis, size_t rank, int64_t length);
// The permutation that swaps `axis` with the last one.
Integers swapWithLast(size_t axis, size_t rank);

}  // namespace resize_fix
