#pragma once

#include "lib/forms/number.h"

// Operations on Numbers that are tensors, for the replacements of resamplers.
namespace resize_fix {

// One entry of a new shape: a dimension, or 0 or -1 as Reshape reads them.
struct Dimension {
  Dimension(int64_t number) : value(number) {}
  Dimension(const Number& number);

  std::variant<int64_t, Number> value;
};
constexpr int64_t kSameDimension = 0;
constexpr int64_t kRestDimension = -1;

// The dimension if it is static, and otherwise -1.
Dimension orRest(const Number& length);
// The product of the dimensions from axis `first` up to, but not including, `end`.
Number productOf(const Number& tensor, size_t first, size_t end);

// A scalar that is known stays as it is, since it is broadcast against anything.
Number reshaped(const Number& tensor, const std::vector<Dimension>& shape);
// It is written as a Reshape where only axes of size 1 move.
Number transposed(const Number& tensor, const Integers& order);
// Keeps the axis, with a size of 1.
Number sliceAt(const Number& tensor, size_t axis, int64_t position);
// 0, 1, ..., length - 1, as a list of this type.
Number positionsBelow(const Number& length, ElementType type);

inline Number clamped(const Number& x, const Number& low, const Number& high) {
  return x.atLeast(low).atMost(high);
}
inline Number clamped(const Number& x, double low, double high) {
  return x.atLeast(low).atMost(high);
}
// 1 at a distance of 0, falling to 0 at a distance of 1.
inline Number tent(const Number& distance) {
  return (1 - distance.then(op::Elementwise{"Abs"})).then(op::Elementwise{"Relu"});
}

}  // namespace resize_fix
