#include "lib/resize/resize.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

bool isWhole(double value) {
  return value >= 1 && value <= limits::kLength && value == std::floor(value);
}

bool isUsableScale(double scale) {
  return scale >= 0x1p-32 && scale <= 0x1p32;
}

bool isUsableLength(const Term& length) {
  return length.isConstant() && isWhole(length.factor);
}

}  // namespace

double scaledLength(double input, double scale) {
  return std::floor(roundedTo(ElementType::Float, roundedTo(ElementType::Float, input) * scale));
}

bool givesWholeProducts(const Ratio& scale) {
  // A product that is too small by less than half a ULP rounds up to the integer.
  return roundedTo(ElementType::Float, scale.value()) >= scale.value() * (1 - 0x1p-25);
}

std::optional<double> scaleThatGives(int64_t input, int64_t output, double scale) {
  const auto nearest = static_cast<float>(scale);
  for (const double candidate :
       {nearest, std::nextafter(nearest, INFINITY), std::nextafter(nearest, 0.0F)}) {
    const auto length = static_cast<double>(input);
    if (toInteger(scaledLength(length, candidate)) == output &&
        toInteger(length * candidate) == output)
      return candidate;
  }
  return std::nullopt;
}

Terms Resize::inputShape() const {
  Terms shape(rank());
  std::ranges::transform(axes, shape.begin(), &Axis::input);
  return shape;
}

Terms Resize::scalesOrSizes() const {
  Terms all(rank());
  std::ranges::transform(axes, all.begin(), &Axis::scaleOrSize);
  return all;
}

std::vector<size_t> Resize::listedAxes() const {
  std::vector<size_t> listed;
  for (const int64_t axis : spelling.axes.value_or(Integers()))
    listed.push_back(resolveAxis(axis, rank()).value_or(0));
  if (listed.empty()) {
    listed.resize(rank());
    std::iota(listed.begin(), listed.end(), size_t{0});
  }
  return listed;
}

std::optional<Ratio> Resize::policyScale() const {
  std::optional<Ratio> chosen;
  for (const Axis& axis : axes) {
    if (!axis.listed) continue;
    if (!isUsableLength(axis.input) || !isUsableLength(axis.scaleOrSize)) return std::nullopt;
    const Ratio ratio = Ratio::of(axis.scaleOrSize.integer(), axis.input.integer());
    if (!chosen || (ratio.value() < chosen->value()) == (policy == Policy::NotLarger))
      chosen = ratio;
  }
  return chosen;
}

Term Resize::outputLength(size_t axis) const {
  const auto& [input, scaleOrSize, roiStart, roiEnd, listed, isSample, relation, rows] = axes[axis];
  if (bySizes && (policy == Policy::Stretch || !listed)) return scaleOrSize;
  if (bySizes) {
    const auto scale = policyScale();
    return scale ? Term::ofLength((2 * input.integer() * scale->numerator + scale->denominator) /
                                  (2 * scale->denominator))
                 : Term();
  }
  if (scaleOrSize.is(1)) return input;
  if (!scaleOrSize.isConstant()) return {};
  if (input.isConstant()) return Term::of(scaledLength(input.factor, scaleOrSize.factor));
  const auto scale = fixedScale(axis);
  // Some runtimes multiply in double. There, a float32 scale that is slightly too small never gives
  // the full integer product.
  if (!scale || scaleOrSize.factor < scale->value()) return {.varies = input.varies};
  const double periods = input.factor / static_cast<double>(scale->denominator);
  return isWhole(periods)
             ? Term{periods * static_cast<double>(scale->numerator), input.symbol, input.varies}
             : Term{.varies = input.varies};
}

Terms Resize::outputShape() const {
  Terms shape;
  for (size_t axis = 0; axis < rank(); ++axis) shape.push_back(outputLength(axis));
  return shape;
}

bool Resize::isRunnable() const {
  double elements = 1;
  for (size_t index = 0; index < rank(); ++index) {
    const Axis& axis = axes[index];
    if (!bySizes && axis.scaleOrSize.isConstant() && !isUsableScale(axis.scaleOrSize.factor))
      return false;
    const Term output = outputLength(index);
    if (!output.isConstant() || output.equals(axis.input)) continue;
    if (!isUsableLength(output) || axis.input.is(0)) return false;
    elements *= output.factor;
  }
  const auto refused = [&](const Axis& axis) {
    return bySizes && axis.scaleOrSize.isConstant() && axis.scaleOrSize.factor < 1 &&
           !axis.scaleOrSize.equals(axis.input);
  };
  return elements <= limits::kElements && std::ranges::none_of(axes, refused);
}

bool Resize::isStatic() const {
  return rank() > 0 && integersOf(inputShape()) && integersOf(outputShape());
}

bool Resize::hasRuntimeParameters() const {
  for (size_t index = 0; index < rank(); ++index) {
    const Axis& axis = axes[index];
    if (!axis.hasConstantRoi()) return true;
    if (!axis.scaleOrSize.isConstant() && !fixedScale(index)) return true;
  }
  return rank() == 0;
}

std::optional<int64_t> Resize::lengthByRoi(size_t axis) const {
  const auto known = bySizes ? std::nullopt : span(axis);
  if (!known || known->roiEnd - known->roiStart == 1) return std::nullopt;
  // The roi's floats also stand for simpler numbers: 10 x (0.9f - 0.2f) is meant to be 7.
  const int64_t length = toInteger(static_cast<double>(known->input) * known->scale.value() *
                                   (known->roiEnd - known->roiStart) * (1 + 1e-6));
  return length != known->output ? std::optional(length) : std::nullopt;
}

bool Resize::hasTables() const {
  return rank() > 0 &&
         std::ranges::all_of(changedAxes(), [&](size_t axis) { return span(axis).has_value(); });
}

bool Resize::keeps(size_t axis) const {
  if (axis >= rank() || !axes[axis].roiStart.is(0) || !axes[axis].roiEnd.is(1)) return false;
  if (kernel.quirks.isListed && axes[axis].rows) return false;
  if (const auto known = span(axis)) return known->scale == Ratio();
  return bySizes ? outputLength(axis).equals(axes[axis].input) : axes[axis].scaleOrSize.is(1);
}

std::vector<size_t> Resize::changedAxes() const {
  std::vector<size_t> changed;
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (!keeps(axis)) changed.push_back(axis);
  }
  return changed;
}

std::optional<Span> Resize::span(size_t axis) const {
  const auto& [input, scaleOrSize, roiStart, roiEnd, listed, isSample, relation, rows] = axes[axis];
  const Term output = outputLength(axis);
  const auto isUsableBound = [](const Term& bound) {
    return bound.isConstant() && std::abs(bound.factor) < 1024;
  };
  if (!isUsableLength(input) || !isUsableLength(output) || !isUsableBound(roiStart) ||
      !isUsableBound(roiEnd))
    return std::nullopt;
  const float written = bySizes ? 0 : static_cast<float>(scaleOrSize.factor);
  Ratio scale = bySizes ? Ratio::of(output.integer(), input.integer()) : Ratio::of(written);
  if (bySizes && policy != Policy::Stretch && listed) scale = policyScale().value_or(scale);
  return Span{input.integer(), output.integer(), scale,   roiStart.factor,
              roiEnd.factor,   written,          isSample};
}

std::optional<Table> Resize::table(size_t axis, Arithmetic arithmetic) const {
  const auto known = span(axis);
  if (known && kernel.quirks.isListed && axes[axis].rows) return Table(*known, axes[axis].rows);
  return known ? std::optional(Table(kernel, *known, arithmetic)) : std::nullopt;
}

std::optional<Ratio> Resize::fixedScale(size_t axis) const {
  const auto& [input, scaleOrSize, roiStart, roiEnd, listed, isSample, relation, rows] = axes[axis];
  if (bySizes) {
    const bool related = (policy == Policy::Stretch || !listed) && !input.isUnknown() &&
                         scaleOrSize.symbol == input.symbol && input.factor > 0;
    if (!related || !isWhole(scaleOrSize.factor) || !isWhole(input.factor)) return std::nullopt;
    return Ratio::of(scaleOrSize.integer(), input.integer());
  }
  if (!scaleOrSize.isConstant() || !isUsableScale(scaleOrSize.factor)) return std::nullopt;
  return Ratio::of(static_cast<float>(scaleOrSize.factor));
}

bool Resize::hasWholeFactor(size_t axis) const {
  const auto scale = fixedScale(axis);
  return scale && scale->denominator == 1;
}

std::optional<double> Resize::roughScale(size_t axis) const {
  if (const auto known = span(axis)) return known->scale.value();
  if (const auto scale = fixedScale(axis)) return scale->value();
  const auto& relation = axes[axis].relation;
  return relation && relation->slope() != 1 ? std::optional(relation->slope()) : std::nullopt;
}

bool Resize::isSampledInFloats(size_t axis) const {
  const Axis& each = axes[axis];
  if (kernel.coordinates == Coordinates::Crop) return !each.hasConstantRoi();
  return kernel.coordinates != Coordinates::AlignCorners && !bySizes && !fixedScale(axis);
}

bool Resize::hasFloatCoordinates() const {
  return kernel.quirks.step == Quirks::Step::Float32 ||
         std::ranges::any_of(axes, [&](const Axis& axis) {
           return !axis.hasConstantRoi() || (!bySizes && !axis.scaleOrSize.isConstant());
         });
}

double Resize::tableEntries() const {
  double entries = 0;
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (const auto known = table(axis)) entries += known->entries();
  }
  return entries;
}

void Resize::relate(const Symbols& symbols) {
  for (size_t index = 0; index < rank(); ++index) {
    Axis& axis = axes[index];
    const bool isOpen = bySizes && policy == Policy::Stretch && !fixedScale(index);
    axis.relation = isOpen ? symbols.relate(axis.input, axis.scaleOrSize) : std::nullopt;
  }
}

Resize Resize::withScalesOrSizes(const Terms& scalesOrSizes, bool sizes) const {
  Resize result = *this;
  result.bySizes = sizes;
  result.policy = Policy::Stretch;
  result.parameter = nullptr;
  result.spelling.stored = numbersOf(scalesOrSizes).has_value();
  if (spelling.axes) result.roi = nullptr;
  result.spelling.axes.reset();
  for (size_t axis = 0; axis < rank(); ++axis) {
    result.axes[axis].scaleOrSize = scalesOrSizes[axis];
    result.axes[axis].listed = true;
    result.axes[axis].relation.reset();
  }
  return result;
}

std::optional<Resize> Resize::withSizes() const {
  if (hasRuntimeParameters()) return std::nullopt;
  const Terms sizes = outputShape();
  if (std::ranges::any_of(sizes, &Term::isUnknown)) return std::nullopt;
  return withScalesOrSizes(sizes, true);
}

std::optional<Resize> Resize::withScales() const {
  if (hasRuntimeParameters()) return std::nullopt;
  Terms scales;
  for (size_t axis = 0; axis < rank(); ++axis) {
    std::optional<double> scale;
    if (const auto known = span(axis)) {
      scale = scaleThatGives(known->input, known->output, known->scale.value());
    } else if (!bySizes) {
      scale = axes[axis].scaleOrSize.factor;
    } else if (const auto factor = fixedScale(axis); factor && factor->numerator < 1 << 24) {
      scale = roundedTo(ElementType::Float, factor->value());
      if (scale < factor->value()) return std::nullopt;
    }
    if (!scale) return std::nullopt;
    scales.push_back(Term::of(*scale));
  }
  return withScalesOrSizes(scales, false);
}

std::string Resize::describe() const {
  std::string text = fmt::format("{}, {}", spell(kernel.mode), spell(kernel.coordinates));
  if (kernel.mode == Mode::Nearest && kernel.rounding != Rounding::Legacy)
    text += fmt::format(", {}", spell(kernel.rounding));
  if (kernel.antialias) text += ", antialias";
  if (kernel.excludeOutside) text += ", exclude_outside";
  if (kernel.mode == Mode::Cubic && kernel.cubicA != Kernel().cubicA)
    text += fmt::format(", a = {}", kernel.cubicA);
  return fmt::format("{}, {} {}", text, bySizes ? "sizes" : "scales",
                     resize_fix::describe(scalesOrSizes()));
}

}  // namespace resize_fix
