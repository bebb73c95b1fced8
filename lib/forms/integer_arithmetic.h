#pragma once

#include "lib/forms/number.h"

// Exact arithmetic on int32 Numbers that are not negative. No intermediate value reaches 2^24,
// because MNN multiplies integers in float32, and OpenVINO divides them in float32. No value above
// 256 passes through a float, because low precision would round it.
namespace resize_fix {

// The largest operand for which these functions are exact, unless a function's comment says
// otherwise.
constexpr int64_t kLargestOperand = 4'000'000;

struct Division {
  Number quotient;
  Number remainder;
};
// Both operands may be as large as 2^24.
Division divide(const Number& dividend, const Number& divisor);
inline Division divide(const Number& dividend, double divisor) {
  return divide(dividend, dividend.like(divisor));
}

// (times * along + plus) / over. `times` and `plus` may be as large as 2^24, and so may `along` if
// `over` is a small constant.
Division divideProduct(const Number& times, const Number& along, const Number& plus,
                       const Number& over);

// count * factor, rounded down to an integer and a remainder in units of 1 / kPartsOfInput. The
// factor may be negative.
Division timesConstant(const Number& count, double factor);

// floor(count * scale) where the product is rounded to float32 first, as runtimes compute a size.
Number floorOfFloatProduct(const Number& count, double scale);

// dividend / divisor as a float of this type, for a dividend up to the divisor, which is below
// 2^24.
Number ratioOf(const Number& dividend, const Number& divisor, ElementType type);

}  // namespace resize_fix
