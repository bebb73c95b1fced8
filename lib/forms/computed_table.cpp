// Coordinates are computed in integers wherever the node allows, so that a tie comes out the same
// on every backend. Where a scale or roi is a float that the run decides, they are computed in
// float32, as ONNX Runtime computes them.
#include "lib/forms/computed_table.h"

#include <bit>
#include <cmath>

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

using enum Coordinates;
// Not int64: several backends have none, and tract takes it for a symbolic length.
constexpr ElementType kInteger = ElementType::Int32;
constexpr ElementType kFloat = ElementType::Float;
constexpr int64_t kPlainNumerator = 16;

Number floorOf(const Number& value) {
  return value.then(op::Elementwise{"Floor"});
}

Number magnitudeOf(const Number& value) {
  return value.then(op::Elementwise{"Abs"});
}

// A length or a count, to compute with. tract follows those as symbols until an Abs, and takes
// exponential time to simplify what is made of them. OpenCV's Abs takes only floats.
Number plain(const Number& length) {
  return magnitudeOf(length.as(kFloat)).as(kInteger);
}

// The same for an output's length. Where that has the input's name, tract would merge the two
// chains, and then fail on what it has merged.
Number plainSize(const Number& length) {
  return magnitudeOf(0 - length.as(kFloat)).as(kInteger);
}

// tract and OpenVINO divide by multiplying with a reciprocal, which misses a tie by a last bit.
// This puts a quotient back that is exactly a multiple of 1/64, and changes no true division.
Number exactQuotient(const Number& dividend, const Number& divisor) {
  constexpr double kParts = 64;
  const Number quotient = dividend / divisor;
  const Number nearest = floorOf(quotient * kParts + 0.5) / kParts;
  // With more digits in the divisor, a rounded product would prove nothing.
  const Number digits = divisor * kParts - floorOf(divisor * kParts);
  const Number misses = (magnitudeOf(nearest * divisor - dividend) + digits).isAbove(0);
  return quotient * misses + nearest * (1 - misses);
}

// The axis's place in the node's lists.
int64_t positionOf(const Resize& resize, size_t axis) {
  const auto listed = resize.listedAxes();
  return std::ranges::find(listed, axis) - listed.begin();
}

bool isExact(const Resize& resize, size_t axis) {
  const Quirks& quirks = resize.kernel.quirks;
  return quirks.step != Quirks::Step::Float32 &&
         (quirks.scale != Quirks::Scale::Given || !resize.isSampledInFloats(axis));
}

// The two pieces of the cubic, for distances up to 1 and from 1 to 2. In factors they are exactly 0
// at whole distances.
Number innerCubic(const Number& away, double a) {
  return (1 - away) * (away + 1 - away * away * (a + 2));
}
Number outerCubic(const Number& away, double a) {
  return (away - 1) * (away - 2) * (away - 2) * a;
}

}  // namespace

ComputedTable::ComputedTable(Calculator& calculator, const Resize& resize, size_t axis, Part part)
    : calculator_(calculator),
      resize_(resize),
      axis_(axis),
      part_(part),
      isExact_(isExact(resize, axis)),
      real_(arithmeticType(resize.type) == ElementType::Double ? ElementType::Double : kFloat),
      input_(part == Part::IfItGrows ? shorterLength() : lengthOf(axis)),
      output_(findOutputLength()),
      scale_(findScale()),
      index_(plain(output_.counted())) {
  input_ = plain(input_);
  output_ = plainSize(output_);
}

Number ComputedTable::lengthOf(size_t axis) const {
  const Term& length = resize_.axes[axis].input;
  return length.isConstant() ? calculator_.constant(ElementType::Int64, length.factor)
                             : calculator_.read(op::Length{axis});
}

Number ComputedTable::parameter(size_t axis) const {
  const ElementType type = resize_.bySizes ? ElementType::Int64 : kFloat;
  const Term& given = resize_.axes[axis].scaleOrSize;
  if (given.isConstant()) return calculator_.constant(type, given.factor);
  return calculator_.read(op::Parameter{resize_.parameter, positionOf(resize_, axis), type});
}

Number ComputedTable::roi(bool isEnd) const {
  const Term& given = isEnd ? resize_.axes[axis_].roiEnd : resize_.axes[axis_].roiStart;
  if (given.isConstant()) return calculator_.constant(kFloat, given.factor);
  const int64_t starts = isEnd ? std::ranges::count(resize_.axes, true, &Axis::listed) : 0;
  return calculator_.read(op::Parameter{resize_.roi, starts + positionOf(resize_, axis_), kFloat});
}

ComputedTable::Fraction ComputedTable::policyScale() const {
  std::optional<Fraction> chosen;
  for (size_t axis = 0; axis < resize_.rank(); ++axis) {
    if (!resize_.axes[axis].listed) continue;
    const Fraction next{plainSize(parameter(axis)), plain(lengthOf(axis))};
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

Number ComputedTable::shorterLength() const {
  return plain(lengthOf(axis_)).atMost(plainSize(parameter(axis_)));
}

std::optional<ComputedTable::Fraction> ComputedTable::findScale() const {
  if (resize_.kernel.quirks.scale == Quirks::Scale::OfLengths)
    return Fraction{plainSize(output_), plain(input_)};
  if (resize_.kernel.quirks.scale == Quirks::Scale::OfCorners) {
    const Number steps = plainSize(output_) - 1;
    return Fraction{steps.atLeast(1), (plain(input_) - 1) * steps.atMost(1)};
  }
  if (const auto fixed = resize_.fixedScale(axis_))
    return Fraction{calculator_.constant(kInteger, static_cast<double>(fixed->numerator)),
                    calculator_.constant(kInteger, static_cast<double>(fixed->denominator))};
  if (!resize_.bySizes) return std::nullopt;
  if (resize_.policy != Policy::Stretch) return policyScale();
  return Fraction{plainSize(output_), plain(input_)};
}

Number ComputedTable::findOutputLength() const {
  const auto fixed = resize_.fixedScale(axis_);
  // A scale's length is the float32 product, which only the plainest give in integers too.
  if (fixed &&
      (resize_.bySizes || (fixed->numerator <= kPlainNumerator &&
                           std::has_single_bit(static_cast<uint64_t>(fixed->denominator)))))
    return input_ * static_cast<double>(fixed->numerator) / static_cast<double>(fixed->denominator);
  if (!resize_.bySizes) return floorOf(input_.as(kFloat) * parameter(axis_)).as(ElementType::Int64);
  if (resize_.policy == Policy::Stretch)
    return part_ == Part::IfItShrinks ? shorterLength() : parameter(axis_);
  const auto [up, down] = policyScale();
  return divideProduct(up * 2, plain(input_), down, down * 2).quotient;
}

Number ComputedTable::floatScale() const {
  return scale_ ? scale_->up.as(real_) / scale_->down.as(real_) : parameter(axis_).as(real_);
}

// Where each output lies, with 0 for the first input and 2 * denominator * max(outputs - 1, 1) for
// the last. A single output lies in the middle of the roi.
Number ComputedTable::alongRoi(const PlainRoi& roi) const {
  const Number steps = (output_ - 1).atLeast(1);
  const auto extent = static_cast<double>(roi.end - roi.start);
  return index_ * (2 * extent) +
         (steps * static_cast<double>(2 * roi.start) + (steps - (output_ - 1)) * extent);
}

ComputedTable::Line ComputedTable::line() const {
  const Coordinates coordinates = resize_.kernel.coordinates;
  const Number zero = index_.like(0);
  if (coordinates == AlignCorners)
    return {(input_ - 1) * 2, index_, zero, (output_ - 1).atLeast(1)};
  if (coordinates == Crop) {
    const Axis& axis = resize_.axes[axis_];
    const PlainRoi roi = PlainRoi::of(axis.roiStart.factor, axis.roiEnd.factor).value();
    const Number half = (output_ - 1).atLeast(1) * static_cast<double>(roi.denominator);
    const Number along = alongRoi(roi);
    return {input_ - 1, isInside() ? along.atLeast(0).atMost(half * 2) : along, zero, half};
  }
  const auto [up, down] = scale_.value();
  Number plus = coordinates == Asymmetric ? zero : down - up;
  // An axis whose scale is 1 is copied.
  if (coordinates == TfHalfPixel) plus = down * (up.isBelow(down) + down.isBelow(up));
  if (coordinates == PytorchHalfPixel && !((up / down).known() >= 2))
    plus = plus * (output_ - 1).atMost(1);
  const bool isWhole = down.known() == 1 || (resize_.bySizes && resize_.policy == Policy::Stretch);
  if (coordinates == HalfPixelSymmetric && !isWhole)
    plus = plus + differenceOfProducts(up, input_, output_, down);
  return {down * 2, index_, plus, up};
}

Number ComputedTable::floatCoordinate() const {
  const Number index = index_.as(kFloat);
  const Number inputs = input_.as(kFloat);
  const Number outputs = output_.as(kFloat);
  if (resize_.kernel.coordinates == Crop) {
    const Number start = roi(false);
    const Number end = roi(true);
    const Number isSingle = outputs.isBelow(outputs.like(2));
    const Number first = (start * (1 - isSingle) + (start + end) * 0.5 * isSingle) * (inputs - 1);
    const Number x =
        first + exactQuotient(index * (end - start) * (inputs - 1), (outputs - 1).atLeast(1));
    // On a long axis that is only passed on, rounding would pick the input before.
    const Number changes =
        (magnitudeOf(start) + magnitudeOf(end - 1) + magnitudeOf(outputs - inputs)).isAbove(0);
    return x * changes + index * (1 - changes);
  }
  if (resize_.kernel.coordinates == AlignCorners)
    return index * ((inputs - 1) / (outputs - 1).atLeast(1));
  const Number scale = scale_ ? floatScale().as(kFloat) : parameter(axis_);
  const auto overScale = [&](const Number& along) {
    if (resize_.kernel.quirks.step == Quirks::Step::Float32)
      return along *
             (scale_ ? scale_->down.as(kFloat) / scale_->up.as(kFloat) : scale.like(1) / scale);
    return resize_.kernel.mode == Mode::Nearest ? exactQuotient(along, scale) : along / scale;
  };
  switch (resize_.kernel.coordinates) {
    case Asymmetric:
      return overScale(index);
    case TfHalfPixel:
      return overScale(index + magnitudeOf(scale - 1).isAbove(0) * 0.5);
    case PytorchHalfPixel:
      return (overScale(index + 0.5) - 0.5) * outputs.isAbove(1);
    case HalfPixelSymmetric:
      // From the centres: the specification's offset would blur a tie.
      return (inputs - 1) * 0.5 + overScale(index - (outputs - 1) * 0.5);
    default:
      return overScale(index + 0.5) - 0.5;
  }
}

ComputedTable::Place ComputedTable::place() const {
  if (!isExact_) {
    Number x = floatCoordinate();
    if (isInside()) x = x.atLeast(0).atMost(input_.as(kFloat) - 1);
    const Number fraction = x - floorOf(x);
    return {floorOf(x).as(kInteger), fraction.as(real_), fraction.isAbove(0).as(kInteger)};
  }
  const auto [times, along, plus, half] = line();
  // The first coordinates are below 0, though above -1.
  const auto [next, remainder] = divideProduct(times, along, plus + half * 2, half * 2);
  return {next - 1, remainder.as(real_) / (half * 2).as(real_), remainder.atMost(1)};
}

Number ComputedTable::allInputs() const {
  return plain(input_.counted());
}

Number ComputedTable::clamped(const Number& inputs) const {
  // onnx2tf fuses a Max with 0 and then a Min with 1 to an operator that takes no integers.
  if (input_.known() == 2) return inputs.atMost(input_ - 1).atLeast(0);
  return inputs.atLeast(0).atMost(input_ - 1);
}

Number ComputedTable::picks() const {
  const Rounding rounding = resize_.isUpsample ? Rounding::Floor : resize_.kernel.rounding;
  const auto ceils = [&] {
    if (rounding != Rounding::Legacy) return index_.like(rounding == Rounding::Ceil ? 1 : 0);
    return floatScale().isBelow(floatScale().like(1)).as(kInteger);
  };
  if (isExact_) {
    const auto [times, along, plus, half] = line();
    Number bias = (half * 2 - 1) * ceils();
    if (rounding == Rounding::PreferCeil) bias = half;
    if (rounding == Rounding::PreferFloor) bias = half - 1;
    // Whichever way a quotient between -1 and 0 is rounded, it is clamped to 0.
    return clamped(divideProduct(times, along, plus + bias, half * 2).quotient);
  }
  const auto [base, fraction, isBetween] = place();
  if (rounding == Rounding::PreferCeil)
    return clamped(base + 1 - fraction.isBelow(fraction.like(0.5)).as(kInteger));
  if (rounding == Rounding::PreferFloor) return clamped(base + fraction.isAbove(0.5).as(kInteger));
  return clamped(rounding == Rounding::Floor ? base : base + isBetween * ceils());
}

bool ComputedTable::widens() const {
  return resize_.kernel.antialias && resize_.fixedScale(axis_).value_or(Ratio{1, 2}).value() < 1;
}

Number ComputedTable::excluding(const Number& weights, const Number& inputs) const {
  if (!resize_.kernel.excludeOutside) return weights;
  return weights * inputs.with("Equal", clamped(inputs)).as(real_);
}

// In both of these, a weight of 0 reads the base, so that no other input's infinity gets in.
std::vector<ComputedTable::Tap> ComputedTable::taps() const {
  const auto [base, fraction, isBetween] = place();
  if (resize_.kernel.mode == Mode::Linear)
    return {{clamped(base), 1 - fraction}, {clamped(base + isBetween), fraction}};
  const double a = resize_.kernel.cubicA;
  std::vector<Tap> taps{{base - isBetween, outerCubic(fraction + 1, a)},
                        {base, innerCubic(fraction, a)},
                        {base + isBetween, innerCubic(1 - fraction, a)},
                        {base + isBetween * 2, outerCubic(2 - fraction, a)}};
  Number total = fraction.like(0);
  for (auto& [inputs, weights] : taps) {
    weights = excluding(weights, inputs);
    total = total + weights;
  }
  for (Tap& tap : taps)
    tap = {clamped(tap.inputs), resize_.kernel.excludeOutside ? tap.weights / total : tap.weights};
  return taps;
}

ComputedTable::Tap ComputedTable::allTaps() const {
  const auto [base, fraction, isBetween] = place();
  const bool isLinear = resize_.kernel.mode == Mode::Linear;
  const Number squeeze = widens() ? floatScale().atMost(1) : fraction.like(1);
  // Not a whole tap more for a last bit.
  constexpr double kSlack = 1 - 0x1p-20;
  const Number reach = (squeeze.like(isLinear ? kSlack : 2 * kSlack) / squeeze)
                           .as(kFloat)
                           .then(op::Elementwise{"Ceil"})
                           .as(kInteger);
  const Number offsets = (plain((reach * 2).counted()) + (1 - reach)).then(op::Reshape{{-1, 1}});
  const Number away = magnitudeOf(offsets.as(real_) - fraction) * squeeze;
  const double a = resize_.kernel.cubicA;
  // Each piece is 0 at the ends of the other's interval, so clamping selects.
  const Number kernel =
      isLinear ? 1 - away.atMost(1)
               : innerCubic(away.atMost(1), a) + outerCubic(away.atLeast(1).atMost(2), a);
  const Number weights = excluding(kernel, base + offsets);
  return {clamped(base + offsets * magnitudeOf(weights).isAbove(0).as(kInteger)),
          weights / weights.then(op::ReduceSum())};
}

std::optional<Number> ComputedTable::isInside() const {
  const Axis& axis = resize_.axes[axis_];
  const auto isWithin = [](const Term& bound) {
    return bound.isConstant() && bound.factor >= 0 && bound.factor <= 1;
  };
  if ((isWithin(axis.roiStart) && isWithin(axis.roiEnd)) || axis.input.is(1)) return std::nullopt;
  if (!isExact_) {
    const Number x = floatCoordinate();
    const Number beyond = magnitudeOf(x - x.atLeast(0).atMost(input_.as(kFloat) - 1));
    return beyond.isAbove(0).with("Less", x.like(0.5));
  }
  const PlainRoi roi = PlainRoi::of(axis.roiStart.factor, axis.roiEnd.factor).value();
  const Number last = (output_ - 1).atLeast(1) * static_cast<double>(2 * roi.denominator);
  // Every coordinate on an axis of one input is 0.
  const Number along = alongRoi(roi) * (input_ - 1).atMost(1);
  return along.with("Equal", along.atLeast(0).atMost(last));
}

}  // namespace resize_fix
