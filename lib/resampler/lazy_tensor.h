#pragma once

#include <functional>

#include "lib/graph/constant.h"

namespace resize_fix {

// A tensor whose elements are computed when they are asked for, so that a few outputs of a large
// operator cost little.
struct LazyTensor {
  ElementType type;
  Integers shape;
  // The element at this flat index, in row-major order.
  std::function<double(int64_t)> at;

  [[nodiscard]] int64_t size() const { return static_cast<int64_t>(elementsOf(shape)); }
  [[nodiscard]] Constant whole() const;
};

// The constant must outlive the result.
LazyTensor lazy(const Constant& constant);

// These two convert between a flat row-major index and one index per axis.
Integers positionIn(const Integers& shape, int64_t index);
int64_t indexIn(const Integers& shape, const Integers& position);
// The flat index in `operand` that is broadcast to this flat index in `shape`.
int64_t broadcastIndex(const Integers& operand, const Integers& shape, int64_t index);
// The flat index in `input` that a Transpose by `order` moves to this flat index in its output.
int64_t transposedIndex(const Integers& input, const Integers& order, int64_t index);

// A flat row-major index, split into the parts before, within and after a range of axes.
struct SplitIndex {
  SplitIndex(const Integers& shape, size_t firstAxis, size_t endAxis, int64_t index);

  // The flat index in a tensor in which one axis of size `length` replaces that range of axes.
  [[nodiscard]] int64_t with(int64_t position, int64_t length) const {
    return (before * length + position) * run + after;
  }

  int64_t run = 1;
  int64_t before = 0;
  int64_t middle = 0;
  int64_t after = 0;
};

}  // namespace resize_fix
