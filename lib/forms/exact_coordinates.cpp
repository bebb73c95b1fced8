#include "lib/forms/coordinates.h"
#include "lib/forms/integer_arithmetic.h"

namespace resize_fix {
namespace {

// An output's coordinate is (2 * times * along + plus) / (2 * half), which is above -1.
struct Line {
  Number times;
  Number along;
  Number plus;
  Number half;
};

std::optional<PlainRoi> plainRoiOf(const ComputedSpan& span) {
  return PlainRoi::of(span.axis().roiStart.factor, span.axis().roiEnd.factor);
}

// Where each output lies, and where the last input does, in one unit. The first input is at 0, and
// a single output lies in the middle of the roi.
std::pair<Number, Number> alongRoi(const ComputedSpan& span, const PlainRoi& roi) {
  const Number steps = (span.output() - 1).atLeast(1);
  const auto extent = static_cast<double>(roi.end - roi.start);
  const Number first =
      steps * static_cast<double>(2 * roi.start) + (steps - (span.output() - 1)) * extent;
  return {span.index() * (2 * extent) + first, steps * static_cast<double>(2 * roi.denominator)};
}

Line lineOf(const ComputedSpan& span) {
  using enum Coordinates;
  const Coordinates coordinates = span.kernel().coordinates;
  const Number& input = span.input();
  const Number& output = span.output();
  const Number zero = input.like(0);
  if (coordinates == AlignCorners) return {input - 1, span.index(), zero, (output - 1).atLeast(1)};
  if (coordinates == Crop) {
    const PlainRoi roi = plainRoiOf(span).value();
    const auto [along, last] = alongRoi(span, roi);
    const bool leaves =
        std::min(roi.start, roi.end) < 0 || std::max(roi.start, roi.end) > roi.denominator;
    return {input - 1, leaves ? along.atLeast(0).atMost(last) : along, zero, last};
  }
  const auto [up, down] = span.scale().value();
  Number plus = coordinates == Asymmetric ? zero : down - up;
  // An axis whose scale is 1 is copied.
  if (coordinates == TfHalfPixel) plus = down * (up.isBelow(down) + down.isBelow(up));
  if (coordinates == PytorchHalfPixel && !((up / 2).isBelow(down).known() == 0))
    plus = plus * (output - 1).atMost(1);
  const Resize& resize = span.resize();
  const bool isWhole = down.known() == 1 || (resize.bySizes && resize.policy == Policy::Stretch);
  if (coordinates == HalfPixelSymmetric && !isWhole) {
    // This adds up * input - output * down, which is small, though the products are not.
    const auto [quotient, remainder] = divideProduct(up, input, zero, down);
    plus = plus + remainder + (quotient - output) * down;
  }
  return {down, span.index(), plus, up};
}

// For a roi that is not a simple fraction. Each of its two ends is an integer plus a multiple of 1
// / kPartsOfInput, and the outputs are spread evenly between the ends.
ExactCoordinates alongFineRoi(const ComputedSpan& span, const Bias& bias) {
  const auto [start, end] = std::minmax(span.axis().roiStart.factor, span.axis().roiEnd.factor);
  const Division first = timesConstant(span.input() - 1, start);
  const Division last = timesConstant(span.input() - 1, end);
  const Number zero = span.input().like(0);
  const Number parts = zero.like(kPartsOfInput);
  const Number borrow = last.remainder.isBelow(first.remainder);

  // A single output is treated as the middle one of three.
  const Number isSingle = span.output().isBelow(zero.like(2));
  const Number steps = (span.output() - 1).atLeast(1) + isSingle;
  Number along = span.index() + isSingle;
  if (start != span.axis().roiStart.factor) along = steps - along;

  const Division whole = divideProduct(last.quotient - first.quotient - borrow, along, zero, steps);
  const Division carried = divideProduct(parts, whole.remainder, zero, steps);
  const Division fine = divideProduct(last.remainder - first.remainder + borrow * parts, along,
                                      carried.remainder, steps);
  const Division sum = divide(first.remainder + carried.quotient + fine.quotient, parts);
  // Any remainder counts as half a part, so that the coordinate is not mistaken for a tie.
  const Number halves = sum.remainder * 2 + fine.remainder.atMost(1);
  const Division biased = bias ? divide(halves + bias(parts), parts * 2) : Division{zero, halves};
  return {first.quotient + whole.quotient + sum.quotient + biased.quotient, biased.remainder,
          parts * 2};
}

}  // namespace

ExactCoordinates exactCoordinates(const ComputedSpan& span, const Bias& bias) {
  if (span.kernel().coordinates == Coordinates::Crop && !plainRoiOf(span))
    return alongFineRoi(span, bias);
  const auto [times, along, plus, half] = lineOf(span);
  // The coordinate is increased by 1, so that no value is negative, and decreased again afterwards.
  const auto [pairs, odd] = divide(plus + half * 2 + (bias ? bias(half) : half.like(0)), 2);
  const auto [next, remainder] = divideProduct(times, along, pairs, half);
  return {next - 1, remainder * 2 + odd, half * 2};
}

Number liesInside(const ComputedSpan& span) {
  const auto isBetween = [](const Number& place, const Number& last) {
    return place.with("Equal", place.atLeast(0).atMost(last));
  };
  const Number lastInput = span.input() - 1;
  if (const auto roi = plainRoiOf(span)) {
    const auto [along, last] = alongRoi(span, *roi);
    // Every coordinate on an axis of one input is 0.
    return isBetween(along * lastInput.atMost(1), last);
  }
  const auto [base, remainder, denominator] = exactCoordinates(span);
  return isBetween(base * 2 + remainder.atMost(1), lastInput * 2);
}

}  // namespace resize_fix
