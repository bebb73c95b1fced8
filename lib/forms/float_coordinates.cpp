#include "lib/forms/coordinates.h"

namespace resize_fix {
namespace {

// tract and OpenVINO divide by multiplying with a reciprocal, which can miss a tie in the last bit.
// This function restores a quotient that is exactly a multiple of 1/64. It does not change the
// result of a true division.
Number exactQuotient(const Number& dividend, const Number& divisor) {
  constexpr double kParts = 64;
  const Number quotient = dividend / divisor;
  const Number nearest = (quotient * kParts + 0.5).floor() / kParts;
  // With more digits in the divisor, a rounded product would prove nothing.
  const Number digits = divisor * kParts - (divisor * kParts).floor();
  const Number misses = ((nearest * divisor - dividend).magnitude() + digits).isAbove(0);
  return quotient * misses + nearest * (1 - misses);
}

}  // namespace

Number floatCoordinates(const ComputedSpan& span) {
  using enum Coordinates;
  constexpr ElementType kFloat = ElementType::Float;
  const Kernel& kernel = span.kernel();
  const Number index = span.index().as(kFloat);
  const Number inputs = span.input().as(kFloat);
  const Number outputs = span.output().as(kFloat);
  if (kernel.coordinates == Crop) {
    const Number start = span.roi(false);
    const Number end = span.roi(true);
    const Number isSingle = outputs.isBelow(outputs.like(2));
    const Number first = (start * (1 - isSingle) + (start + end) * 0.5 * isSingle) * (inputs - 1);
    const Number x =
        first + exactQuotient(index * (end - start) * (inputs - 1), (outputs - 1).atLeast(1));
    // On a long axis that the node leaves unchanged, a rounding error would select the previous
    // input.
    const Number changes =
        (start.magnitude() + (end - 1).magnitude() + (outputs - inputs).magnitude()).isAbove(0);
    return x * changes + index * (1 - changes);
  }
  if (kernel.coordinates == AlignCorners) return index * ((inputs - 1) / (outputs - 1).atLeast(1));
  const Number scale = span.floatScale();
  const auto overScale = [&](const Number& along) {
    const auto& fraction = span.scale();
    if (kernel.quirks.step == Quirks::Step::Float32)
      return along * (fraction ? fraction->down.as(kFloat) / fraction->up.as(kFloat)
                               : scale.like(1) / scale);
    return kernel.mode == Mode::Nearest ? exactQuotient(along, scale) : along / scale;
  };
  switch (kernel.coordinates) {
    case Asymmetric:
      return overScale(index);
    case TfHalfPixel:
      return overScale(index + (scale - 1).magnitude().isAbove(0) * 0.5);
    case PytorchHalfPixel:
      return (overScale(index + 0.5) - 0.5) * outputs.isAbove(1);
    case HalfPixelSymmetric:
      // From the centres: the specification's offset would blur a tie.
      return (inputs - 1) * 0.5 + overScale(index - (outputs - 1) * 0.5);
    default:
      return overScale(index + 0.5) - 0.5;
  }
}

}  // namespace resize_fix
