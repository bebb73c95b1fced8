#include "lib/forms/computed_span.h"

#include <bit>
#include <cmath>

#include "lib/forms/integer_arithmetic.h"

namespace resize_fix {
namespace {

// The position of the axis in the node's scales or sizes.
int64_t positionOf(const Resize& resize, size_t axis) {
  const auto listed = resize.listedAxes();
  return std::ranges::find(listed, axis) - listed.begin();
}

bool isExactInFloat32(const Ratio& scale) {
  return std::has_single_bit(static_cast<uint64_t>(scale.denominator)) &&
         roundedTo(ElementType::Float, scale.value()) == scale.value();
}

// Whether the fraction gives the same size as the float32 product, at every supported dimension.
// With a larger numerator and denominator, the product comes within its rounding error of the next
// integer.
bool givesSameLengths(const Ratio& scale) {
  return givesWholeProducts(scale) &&
         std::min(scale.numerator, scale.denominator) <= (isExactInFloat32(scale) ? 4 : 2);
}

// The most inputs and outputs for which every integer of the axis's table stays below 2^24.
std::pair<double, double> longestLengths(const Resize& resize, size_t axis) {
  constexpr auto kMost = static_cast<double>(kLargestOperand);
  const Kernel& kernel = resize.kernel;
  if (kernel.coordinates == Coordinates::Crop && resize.axes[axis].hasConstantRoi()) {
    const double start = resize.axes[axis].roiStart.factor;
    const double end = resize.axes[axis].roiEnd.factor;
    const double reach = 2 * std::max({1.0, std::abs(start), std::abs(end)});
    const auto plain = PlainRoi::of(start, end);
    return plain ? std::pair(kernel.antialias ? kMost / 2 : kMost,
                             kMost / (reach * static_cast<double>(plain->denominator)))
                 : std::pair(kMost / reach, kMost / 2);
  }
  // These modes add up more multiples of a dimension, so their limit is lower.
  if (kernel.coordinates == Coordinates::HalfPixelSymmetric || kernel.antialias)
    return {kMost / 2, kMost / 2};
  // Such a table repeats after a few outputs, so that no number in it is above a dimension.
  const auto scale = resize.fixedScale(axis);
  const bool repeats = scale && isExactInFloat32(*scale) && scale->numerator <= 2048 &&
                       std::min(scale->numerator, scale->denominator) == 1 &&
                       kernel.coordinates != Coordinates::AlignCorners && kernel.quirks == Quirks();
  return repeats ? std::pair(4 * kMost, 4 * kMost) : std::pair(kMost, kMost);
}

// The limit on the input dimension. With a fixed scale, it also enforces the limit on the output.
double longestInput(const Resize& resize, size_t axis) {
  const auto [inputs, outputs] = longestLengths(resize, axis);
  const auto scale = resize.fixedScale(axis);
  return scale ? std::min(inputs, outputs / scale->value()) : inputs;
}

}  // namespace

ComputedSpan::ComputedSpan(Calculator& calculator, const Resize& resize, size_t axis, Part part)
    : calculator_(calculator),
      resize_(resize),
      axis_(axis),
      part_(part),
      input_(part == Part::IfItGrows ? shorterLength() : lengthOf(axis)),
      output_(findOutputLength(ElementType::Int32)),
      scale_(findScale()),
      zero_(findZero()),
      index_(upTo(findOutputLength(ElementType::Int64))) {}

Number ComputedSpan::readLength(size_t axis, ElementType type) const {
  const Term& length = resize_.axes[axis].input;
  return length.isConstant() ? calculator_.constant(type, length.factor)
                             : calculator_.read(op::Length{axis, type});
}

Number ComputedSpan::readParameter(size_t axis, ElementType type) const {
  const Term& given = resize_.axes[axis].scaleOrSize;
  if (given.isConstant()) return calculator_.constant(type, given.factor);
  return calculator_.read(op::Parameter{resize_.parameter, positionOf(resize_, axis), type});
}

Number ComputedSpan::lengthOf(size_t axis) const {
  return readLength(axis).assertedAtMost(longestInput(resize_, axis));
}

Number ComputedSpan::size() const {
  return readParameter(axis_).assertedAtMost(longestLengths(resize_, axis_).second);
}

Number ComputedSpan::roi(bool isEnd) const {
  const Term& given = isEnd ? axis().roiEnd : axis().roiStart;
  if (given.isConstant()) return calculator_.constant(ElementType::Float, given.factor);
  const int64_t starts = isEnd ? std::ranges::count(resize_.axes, true, &Axis::listed) : 0;
  return calculator_.read(
      op::Parameter{resize_.roi, starts + positionOf(resize_, axis_), ElementType::Float});
}

ComputedSpan::Fraction ComputedSpan::policyScale() const {
  std::optional<Fraction> chosen;
  for (size_t axis = 0; axis < resize_.rank(); ++axis) {
    if (!resize_.axes[axis].listed) continue;
    // Models use a huge size to set no limit for an axis. If that axis is the one chosen, the run
    // fails.
    const Fraction next{readParameter(axis).atMost(kLargestOperand + 1), lengthOf(axis).atLeast(1)};
    if (!chosen) {
      chosen = next;
      continue;
    }
    const auto [up, down] = *chosen;
    const Number isSmaller =
        divideProduct(next.up, down, down.like(0), next.down).quotient.isBelow(up);
    const Number takes = resize_.policy == Policy::NotLarger ? isSmaller : 1 - isSmaller;
    chosen = {up + (next.up - up) * takes, down + (next.down - down) * takes};
  }
  return chosen.value();
}

Number ComputedSpan::shorterLength() const {
  return lengthOf(axis_).atMost(size());
}

Number ComputedSpan::findOutputLength(ElementType type) const {
  // Shape inference can follow plain arithmetic on an int64 dimension to the output's shape.
  const bool isPlain = type == ElementType::Int64;
  if (const auto fixed = resize_.fixedScale(axis_)) {
    const Number input = isPlain ? readLength(axis_, type) : input_;
    const auto up = static_cast<double>(fixed->numerator);
    const auto down = static_cast<double>(fixed->denominator);
    if (resize_.bySizes) return input / down * up;
    if (givesSameLengths(*fixed)) return input * up / down;
    return floorOfFloatProduct(input_, axis().scaleOrSize.factor).as(type);
  }
  const auto asserted = [&](const Number& length) {
    return length.assertedAtMost(longestLengths(resize_, axis_).second).as(type);
  };
  if (!resize_.bySizes) {
    const Number product = input_.as(ElementType::Float) * readParameter(axis_, ElementType::Float);
    return asserted(product.floor().as(ElementType::Int32));
  }
  if (resize_.policy != Policy::Stretch) {
    const auto [up, down] = policyScale();
    return asserted(divideProduct(up, input_, down / 2, down).quotient);
  }
  if (part_ == Part::IfItShrinks) return shorterLength().as(type);
  return isPlain ? readParameter(axis_, type) : size();
}

std::optional<ComputedSpan::Fraction> ComputedSpan::findScale() const {
  // An empty output has no coordinates, but must not lead to a division by 0.
  const auto ofLengths = [&] { return Fraction{output_.atLeast(1), input_}; };
  if (kernel().quirks.scale == Quirks::Scale::OfLengths) return ofLengths();
  if (kernel().quirks.scale == Quirks::Scale::OfCorners) {
    const Number steps = output_ - 1;
    return Fraction{steps.atLeast(1), (input_ - 1) * steps.atMost(1)};
  }
  if (const auto fixed = resize_.fixedScale(axis_))
    return Fraction{input_.like(static_cast<double>(fixed->numerator)),
                    input_.like(static_cast<double>(fixed->denominator))};
  if (!resize_.bySizes) return std::nullopt;
  if (resize_.policy == Policy::Stretch) return ofLengths();
  const auto [up, down] = policyScale();
  return Fraction{up.atLeast(1), down};
}

Number ComputedSpan::findZero() const {
  if (!axis().input.isConstant())
    return readLength(axis_).assertionAtMost(longestInput(resize_, axis_));
  return output_.assertionAtMost(longestLengths(resize_, axis_).second);
}

Number ComputedSpan::upTo(const Number& count) const {
  // Adding `zero_` keeps tract from tracking the Range as a symbol, which takes exponential time.
  return count.counted().as(ElementType::Int32) + zero_;
}

Number ComputedSpan::clamped(const Number& inputs) const {
  // onnx2tf fuses a Max with 0 and then a Min with 1 to an operator that takes no integers.
  if (input_.known() == 2) return inputs.atMost(input_ - 1).atLeast(0);
  return inputs.atLeast(0).atMost(input_ - 1);
}

Number ComputedSpan::floatScale() const {
  constexpr ElementType kFloat = ElementType::Float;
  return scale_ ? scale_->up.as(kFloat) / scale_->down.as(kFloat) : readParameter(axis_, kFloat);
}

}  // namespace resize_fix
