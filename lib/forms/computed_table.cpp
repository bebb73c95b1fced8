#include "lib/forms/computed_table.h"

#include "lib/forms/axis_tables.h"
#include "lib/forms/coordinates.h"
#include "lib/forms/integer_arithmetic.h"

namespace resize_fix {
namespace {

constexpr ElementType kInteger = ElementType::Int32;

bool isExact(const Resize& resize, size_t axis) {
  const Quirks& quirks = resize.kernel.quirks;
  return quirks.step != Quirks::Step::Float32 &&
         (quirks.scale != Quirks::Scale::Given || !resize.isSampledInFloats(axis));
}

// The two pieces of the cubic, for distances up to 1 and from 1 to 2. In factored form they are
// exactly 0 at distances of 1 and 2.
Number innerCubic(const Number& away, double a) {
  return (1 - away) * (away + 1 - away * away * (a + 2));
}
Number outerCubic(const Number& away, double a) {
  return (away - 1) * (away - 2) * (away - 2) * a;
}

// No weight of a nearer tap is below this bound, unless cubic_coeff_a is above 2. The bound lets
// the gate see the range of the weight's reciprocal.
Number atLeastAQuarter(const Number& weight) {
  return (weight - 0.25).then(op::Elementwise{"Relu"}) - -0.25;
}

}  // namespace

ComputedTable::ComputedTable(Calculator& calculator, const Resize& resize, size_t axis,
                             ComputedSpan::Part part)
    : span_(calculator, resize, axis, part),
      isExact_(isExact(resize, axis)),
      widens_(resize.kernel.antialias && resize.fixedScale(axis).value_or(Ratio{1, 2}).value() < 1),
      real_(arithmeticType(resize.type) == ElementType::Double ? ElementType::Double
                                                               : ElementType::Float) {}

bool ComputedTable::mayLeaveInput() const {
  const auto isWithin = [](const Term& bound) {
    return bound.isConstant() && bound.factor >= 0 && bound.factor <= 1;
  };
  const Axis& axis = span_.axis();
  return !(isWithin(axis.roiStart) && isWithin(axis.roiEnd)) && !axis.input.is(1);
}

ComputedTable::Place ComputedTable::place() const {
  if (isExact_) {
    const auto [base, remainder, denominator] = exactCoordinates(span_);
    const Number rest = denominator - remainder;
    return {mayLeaveInput() ? span_.clamped(base) : base, ratioOf(remainder, denominator, real_),
            remainder.atMost(1), rest.isBelow(remainder),
            ratioOf(remainder.atMost(rest), denominator, real_)};
  }
  Number x = floatCoordinates(span_);
  if (mayLeaveInput()) x = x.atLeast(0).atMost(span_.input().as(ElementType::Float) - 1);
  const Number fraction = x - x.floor();
  return {x.floor().as(kInteger), fraction.as(real_), fraction.isAbove(0).as(kInteger),
          fraction.isAbove(0.5).as(kInteger), fraction.atMost(1 - fraction).as(real_)};
}

Number ComputedTable::picks() const {
  const Rounding rounding = span_.resize().isUpsample ? Rounding::Floor : span_.kernel().rounding;
  const auto ceils = [&] {
    if (rounding != Rounding::Legacy) return span_.input().like(rounding == Rounding::Ceil ? 1 : 0);
    if (const auto& scale = span_.scale()) return scale->up.isBelow(scale->down);
    return span_.floatScale().isBelow(span_.floatScale().like(1)).as(kInteger);
  };
  if (isExact_) {
    const auto bias = [&](const Number& half) {
      if (rounding == Rounding::PreferCeil) return half;
      return rounding == Rounding::PreferFloor ? half - 1 : (half * 2 - 1) * ceils();
    };
    return span_.clamped(exactCoordinates(span_, bias).base);
  }
  const auto [base, fraction, isBetween, takesNext, away] = place();
  if (rounding == Rounding::PreferCeil)
    return span_.clamped(base + 1 - fraction.isBelow(fraction.like(0.5)).as(kInteger));
  if (rounding == Rounding::PreferFloor) return span_.clamped(base + takesNext);
  return span_.clamped(rounding == Rounding::Floor ? base : base + isBetween * ceils());
}

// Here and in allTaps(), a tap with a weight of 0 reads the base, so that an infinity in another
// input cannot reach the output.
ComputedTable::Taps ComputedTable::taps() const {
  const auto [base, fraction, isBetween, takesNext, away] = place();
  const Number further = span_.clamped(base + isBetween - takesNext);
  const Number nearer = span_.clamped(base + takesNext);
  if (span_.kernel().mode == Mode::Linear)
    return {further, {nearer, atLeastAQuarter(1 - away)}, {}};
  const double a = span_.kernel().cubicA;
  return {further,
          {nearer, atLeastAQuarter(innerCubic(away, a))},
          {{span_.clamped(base - isBetween), outerCubic(fraction + 1, a)},
           {span_.clamped(base + isBetween * 2), outerCubic(2 - fraction, a)}}};
}

Number ComputedTable::offsetsUpTo(const Number& reach) const {
  return (span_.upTo(reach * 2) + (1 - reach)).then(op::Reshape{{-1, 1}});
}

// Distances are integers too, so no float needs Min or Max. The float16 converters keep those two
// in float32, and write invalid models around them.
ComputedTable::Window ComputedTable::exactWindow() const {
  const ExactCoordinates exact = exactCoordinates(span_);
  // Three distances in a common unit: from the base to the coordinate, from one input to the next,
  // and a distance of 1 in the kernel.
  Number remainder = exact.remainder;
  Number step = exact.denominator;
  Number unit = step;
  Number reach = step.like(support());
  if (widens_) {
    const auto [up, down] = span_.scale().value();
    const Number wide = down.atLeast(up);
    reach = (wide * support() + (up - 1)) / up;
    unit = wide * 2;
    const Coordinates coordinates = span_.kernel().coordinates;
    if (coordinates == Coordinates::AlignCorners || coordinates == Coordinates::Crop) {
      // These coordinates have a different denominator than the scale, so both get a large common
      // one.
      const Number factor = unit.like(kLargestOperand) / unit;
      step = up * 2 * factor;
      unit = unit * factor;
      remainder = divideProduct(step, remainder / 2, unit.like(0), exact.denominator / 2).quotient;
    }
  }
  const Number offsets = offsetsUpTo(reach);
  const Number distance = (offsets * step - remainder).magnitude();
  const Number inner = distance.atMost(unit);
  return {offsets, ratioOf(inner, unit, real_),
          ratioOf((distance - inner).atMost(unit), unit, real_)};
}

ComputedTable::Window ComputedTable::floatWindow(const Number& fraction) const {
  const Number squeeze = widens_ ? span_.floatScale().atMost(1) : span_.floatScale().like(1);
  // The small margin keeps a rounding error in the scale from adding a whole tap to the kernel.
  const Number reach = squeeze.like(support() * (1 - 0x1p-20)) / squeeze;
  const Number offsets = offsetsUpTo(reach.then(op::Elementwise{"Ceil"}).as(kInteger));
  const Number distance = (offsets.as(real_) - fraction).magnitude() * squeeze.as(real_);
  const Number inner = distance.atMost(1);
  return {offsets, inner, (distance - inner).atMost(1)};
}

ComputedTable::Tap ComputedTable::allTaps() const {
  const Place at = place();
  const bool hasIntegers = isExact_ && (!widens_ || span_.scale());
  const auto [offsets, inner, outer] = hasIntegers ? exactWindow() : floatWindow(at.fraction);
  const double a = span_.kernel().cubicA;
  // Each piece of the cubic is 0 at the ends of the other's interval.
  Number weights = span_.kernel().mode == Mode::Linear
                       ? 1 - inner
                       : innerCubic(inner, a) + outerCubic(outer + 1, a);
  if (span_.kernel().excludeOutside) {
    const Number isInside = (at.base + offsets).with("Equal", span_.clamped(at.base + offsets));
    weights = weights * isInside.as(kInteger).lookedUp(real_, 0, 1);
  }
  const Number zero = weights.like(0);
  const Number isRead =
      zero.with("Less", weights).as(kInteger) + weights.with("Less", zero).as(kInteger);
  return {span_.clamped(at.base + offsets * isRead), weights};
}

std::optional<Number> ComputedTable::isInside() const {
  if (!mayLeaveInput()) return std::nullopt;
  if (isExact_) return liesInside(span_);
  const Number x = floatCoordinates(span_);
  const Number last = span_.input().as(ElementType::Float) - 1;
  return (x - x.atLeast(0).atMost(last)).magnitude().isAbove(0).with("Less", x.like(0.5));
}

}  // namespace resize_fix
