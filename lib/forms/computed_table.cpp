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

// The two pieces of the cubic, for distances up to 1 and from 1 to 2. In factors they are exactly 0
// at whole distances.
Number innerCubic(const Number& away, double a) {
  return (1 - away) * (away + 1 - away * away * (a + 2));
}
Number outerCubic(const Number& away, double a) {
  return (away - 1) * (away - 2) * (away - 2) * a;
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
    return {mayLeaveInput() ? span_.clamped(base) : base, ratioOf(remainder, denominator, real_),
            remainder.atMost(1)};
  }
  Number x = floatCoordinates(span_);
  if (mayLeaveInput()) x = x.atLeast(0).atMost(span_.input().as(ElementType::Float) - 1);
  const Number fraction = x - x.floor();
  return {x.floor().as(kInteger), fraction.as(real_), fraction.isAbove(0).as(kInteger)};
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
  const auto [base, fraction, isBetween] = place();
  if (rounding == Rounding::PreferCeil)
    return span_.clamped(base + 1 - fraction.isBelow(fraction.like(0.5)).as(kInteger));
  if (rounding == Rounding::PreferFloor)
    return span_.clamped(base + fraction.isAbove(0.5).as(kInteger));
  return span_.clamped(rounding == Rounding::Floor ? base : base + isBetween * ceils());
}

// Here and in allTaps(), a weight of 0 reads the base, so that no other input's infinity gets in.
ComputedTable::Taps ComputedTable::taps() const {
  const auto [base, fraction, isBetween] = place();
  const Number takesNext = fraction.like(0.5).with("Less", fraction).as(kInteger);
  const Number further = span_.clamped(base + isBetween - takesNext);
  const Number nearer = span_.clamped(base + takesNext);
  const Number away = 0.5 - (fraction - 0.5).magnitude();
  if (span_.kernel().mode == Mode::Linear) return {further, {nearer, 1 - away}, {}};
  const double a = span_.kernel().cubicA;
  // No usual cubic reaches this bound. It lets the gate see the range of the reciprocal.
  return {further,
          {nearer, innerCubic(away, a).atLeast(0.25)},
          {{span_.clamped(base - isBetween), outerCubic(fraction + 1, a)},
           {span_.clamped(base + isBetween * 2), outerCubic(2 - fraction, a)}}};
}

ComputedTable::Window ComputedTable::windowAround(const Number& fraction) const {
  const double support = span_.kernel().mode == Mode::Linear ? 1 : 2;
  const auto offsetsUpTo = [&](const Number& reach) {
    return (span_.upTo(reach * 2) + (1 - reach)).then(op::Reshape{{-1, 1}});
  };
  if (!widens_) {
    const Number offsets = offsetsUpTo(span_.input().like(support));
    return {offsets, (offsets.lookedUp(real_, -1, 2) - fraction).magnitude()};
  }
  if (!span_.scale()) {
    const Number squeeze = span_.floatScale().atMost(1);
    // The kernel does not get a whole tap more for the last bit of a scale.
    const Number reach = (squeeze.like(support * (1 - 0x1p-20)) / squeeze);
    const Number offsets = offsetsUpTo(reach.then(op::Elementwise{"Ceil"}).as(kInteger));
    return {offsets, (offsets.as(real_) - fraction).magnitude() * squeeze.as(real_)};
  }
  // The kernel is wide / up times as wide, so an offset is at most 3 of its units.
  const auto [up, down] = span_.scale().value();
  const Number wide = down.atLeast(up);
  const Number offsets = offsetsUpTo((wide * support + (up - 1)) / up);
  const Number signs = offsets.isAbove(0) * 2 - 1;
  const Number steps = offsets * signs * up;
  // Where the coordinates are counted in halves of 1 / up, the whole distance is an integer. A
  // quantizer then sees no product whose range depends on the scale at which it was calibrated.
  const Coordinates coordinates = span_.kernel().coordinates;
  if (isExact_ && coordinates != Coordinates::AlignCorners && coordinates != Coordinates::Crop) {
    const Number halves = steps * 2 - exactCoordinates(span_).remainder * signs;
    return {offsets, ratioOf(halves.atMost(wide * 4), wide * 4, real_) / 0.5};
  }
  const Number shift = fraction * ratioOf(up, wide, real_) * signs.lookedUp(real_, -1, 1);
  return {offsets, (ratioOf(steps, wide * 4, real_) / 0.25 - shift).magnitude()};
}

ComputedTable::Tap ComputedTable::allTaps() const {
  const auto [base, fraction, isBetween] = place();
  const auto [offsets, away] = windowAround(fraction);
  const double a = span_.kernel().cubicA;
  // Each piece is 0 at the ends of the other's interval, so clamping selects. ONNX Runtime's
  // float16 converter writes an invalid model if two Min or Max nodes read one float tensor.
  const Number reached = away.atMost(2);
  const Number inner = reached.atMost(1);
  const Number kernel = span_.kernel().mode == Mode::Linear
                            ? 1 - away.atMost(1)
                            : innerCubic(inner, a) + outerCubic(reached - inner + 1, a);
  const Number isInside = (base + offsets).with("Equal", span_.clamped(base + offsets));
  const Number weights =
      span_.kernel().excludeOutside ? kernel * isInside.as(kInteger).lookedUp(real_, 0, 1) : kernel;
  const Number isRead = weights.like(0).with("Less", weights.magnitude()).as(kInteger);
  return {span_.clamped(base + offsets * isRead), weights};
}

std::optional<Number> ComputedTable::isInside() const {
  if (!mayLeaveInput()) return std::nullopt;
  if (isExact_) return liesInside(span_);
  const Number x = floatCoordinates(span_);
  const Number last = span_.input().as(ElementType::Float) - 1;
  return (x - x.atLeast(0).atMost(last)).magnitude().isAbove(0).with("Less", x.like(0.5));
}

}  // namespace resize_fix
