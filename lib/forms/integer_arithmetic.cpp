#include "lib/forms/integer_arithmetic.h"

#include <array>
#include <cmath>

namespace resize_fix {
namespace {

// An operand has two digits in this base, and a product of two digits is far below 2^24.
constexpr double kBase = 2048;
constexpr int kByte = 256;

// A term of a sum. It adds no node if a factor is known to be 0.
Number term(const Number& left, const Number& right) {
  return left.known() == 0 || right.known() == 0 ? left.like(0) : left * right;
}

// Divides a sum of up to two products by `over`. In each product, one factor is a digit, and the
// other is below `over`. That other factor is split into two digits, in a base in which `over` is
// at most 4,096 units. The upper digits then give a quotient that is slightly too small, and the
// remainder is small.
Division divideByDigits(const std::vector<std::pair<Number, Number>>& products, const Number& plus,
                        const Number& over) {
  const Number unit = over / (2 * kBase) + 1;
  const Number units = (over + (unit - 1)) / unit;
  Number upper = over.like(0);
  Number lower = plus;
  for (const auto& [digit, factor] : products) {
    const auto [high, low] = divide(factor, unit);
    upper = upper + digit * high;
    lower = lower + term(digit, low);
  }
  const auto [guess, unitsLeft] = divide(upper, units);
  const auto [more, remainder] =
      divide(unitsLeft * unit + term(guess, units * unit - over) + lower, over);
  return {guess + more, remainder};
}

// The bit positions after the binary point at which a constant's digits end. One digit ends at 22,
// for kPartsOfInput, and one at 25, where half a float32 ULP is an integer.
constexpr std::array kPlaces{0, 11, 22, 25, 36, 47, 58};

// count * factor + rounding / 2^25, by long multiplication from the last digit.
Division multiplyByDigits(const Number& count, double factor, const Number& rounding) {
  const double fraction = factor - std::floor(factor);
  Number carry = count.like(0);
  Number parts = count.like(0);
  for (size_t index = kPlaces.size() - 1; index > 0; --index) {
    const int place = kPlaces.at(index);
    const double base = std::ldexp(1, place - kPlaces.at(index - 1));
    const Number digit = count.like(std::fmod(std::floor(std::ldexp(fraction, place)), base));
    if (place == 25) carry = carry + rounding;
    const auto [high, low] = divide(count, base);
    const auto [passed, left] = divide(term(low, digit) + carry, base);
    carry = term(high, digit) + passed;
    if (place <= 22) parts = parts + left * std::ldexp(1, 22 - place);
  }
  return {term(count, count.like(std::floor(factor))) + carry, parts};
}

// The least power of two above a number, by a binary search.
Number powerOfTwoAbove(const Number& number) {
  Number power = number.like(1);
  for (const int bits : {11, 6, 3, 2, 1}) {
    const double factor = std::ldexp(1, bits);
    power = power * (factor - number.isBelow(power * (factor / 2)) * (factor - 1));
  }
  return power;
}

// number / 65,536, for a number below 2^24 whose first 8-bit digit is at least `least`. The digits
// are exact in every floating type. ONNX Runtime's quantizer rounds the operands of Add and Mul to
// the range that it has seen, so Sub and Div join them.
Number scaledDown(const Number& number, int64_t least, ElementType type) {
  const auto [upper, low] = divide(number, kByte);
  const auto [high, middle] = divide(upper, kByte);
  const auto floatOf = [&](const Number& digit) { return digit.lookedUp(type, 0, kByte - 1); };
  return high.lookedUp(type, least, kByte - 1) - (floatOf(middle) - floatOf(low) / -kByte) / -kByte;
}

}  // namespace

Division divide(const Number& dividend, const Number& divisor) {
  const Number quotient = dividend / divisor;
  return {quotient, dividend - quotient * divisor};
}

Division divideProduct(const Number& times, const Number& along, const Number& plus,
                       const Number& over) {
  const auto [step, rest] = divide(times, over);
  const auto [start, offset] = divide(plus, over);
  if (over.known() && over.known() <= kBase) {
    // The remainders repeat after `over` outputs.
    const auto [periods, phase] = divide(along, over);
    const auto [quotient, remainder] = divide(phase * rest + offset, over);
    return {periods * times + term(phase, step) + quotient + start, remainder};
  }
  const auto [high, low] = divide(along, kBase);
  const auto [highStep, highRest] = divideByDigits({{over.like(kBase), rest}}, over.like(0), over);
  const auto [quotient, remainder] = divideByDigits({{high, highRest}, {low, rest}}, offset, over);
  return {term(along, step) + term(high, highStep) + quotient + start, remainder};
}

Division timesConstant(const Number& count, double factor) {
  static_assert(kPartsOfInput == 1 << 22);
  return multiplyByDigits(count, factor, count.like(0));
}

Number floorOfFloatProduct(const Number& count, double scale) {
  // A product that is within half a ULP of the next integer is rounded up to that integer.
  const Number whole = timesConstant(count, scale).quotient;
  return multiplyByDigits(count, scale, powerOfTwoAbove(whole)).quotient;
}

Number ratioOf(const Number& dividend, const Number& divisor, ElementType type) {
  if (const auto known = divisor.known(); known && known < kByte)
    return dividend.lookedUp(type, 0, toInteger(*known)) / divisor.as(type);
  // This brings the divisor to between 2^23 and 2^24.
  const Number factor = divisor.like(0x1p24 - 1) / divisor;
  return scaledDown(dividend * factor, 0, type) / scaledDown(divisor * factor, kByte / 2, type);
}

}  // namespace resize_fix
