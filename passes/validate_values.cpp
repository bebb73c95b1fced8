// Checks that each scale or size could be run.
//
//   sizes [0,21,224,224]  ->  sizes [1,21,224,224]
#include <algorithm>
#include <cmath>

#include "lib/analysis/overridable.h"
#include "lib/gate/parameters.h"
#include "lib/resize/read.h"
#include "lib/resize/recover_scales.h"
#include "lib/support/limits.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// Axis 0 may as well be the height of an image, or time. So a repair asks for another axis that the
// node clearly resizes, after `axis`.
bool resizesAnAxisAfter(const Resize& resize, size_t axis) {
  return std::any_of(
      resize.axes.begin() + static_cast<ptrdiff_t>(axis) + 1, resize.axes.end(),
      [&](const Axis& each) {
        const Term& given = each.scaleOrSize;
        if (!given.isConstant()) return !given.equals(each.input);
        return given.factor > 0 &&
               (resize.bySizes ? !given.equals(each.input) : std::abs(given.factor - 1) >= 0.125);
      });
}

// A 1 on the batch axis that is a little off went through quantization, and so did the rest.
std::optional<double> damagingHalfStep(const Resize& resize) {
  const auto scales = numbersOf(resize.scalesOrSizes());
  if (resize.bySizes || !scales || resize.rank() < 3 || resize.spelling.axes) return std::nullopt;
  if (!std::ranges::all_of(*scales, [](double scale) { return std::isfinite(scale) && scale > 0; }))
    return std::nullopt;
  const double off = std::abs(scales->front() - 1);
  for (const double steps : {UINT16_MAX, INT16_MAX, UINT8_MAX, INT8_MAX}) {
    const double halfStep = std::ranges::max(*scales) / steps / 2;
    if (off > 0 && off < 0.125 && Interval::around(scales->front(), halfStep).holds(1))
      return halfStep;
  }
  return std::nullopt;
}

// Returns whether the scales count as damaged.
bool repairDamagedScales(const Site& site, const Resize& resize, double halfStep) {
  const bool resizesAnother = resizesAnAxisAfter(resize, 0);
  const Axis& first = resize.axes[0];
  // A batch and channels with the same odd scale are hardly meant, even where no shape shows it.
  const bool isLikely = resizesAnother && first.scaleOrSize.equals(resize.axes[1].scaleOrSize);
  // A shape that the scale gives as it stands is no evidence by itself.
  const bool isKept = (isLikely || !resize.outputLength(0).equals(first.input)) &&
                      Evidence(site, true).keepsLength(0);
  const bool isBatch = isKept || (resizesAnother && first.input.is(1));
  if (!isBatch && !isLikely) return false;
  std::vector<Interval> intervals;
  intervals.reserve(resize.rank());
  for (const Axis& axis : resize.axes)
    intervals.push_back(Interval::around(axis.scaleOrSize.factor, halfStep));
  const Recovered recovered = recover(site, intervals, true);
  if (site.flag(Rule::DamagedScale, "{} are almost 1 on the batch axis, as after quantization",
                describeParameter(site, resize))
          .fix(isBatch ? recovered.kind() : FixKind::Unsafe,
               fmt::format("restore {}, {}", describe(recovered.values), recovered.evidence)))
    setConstantParameter(site, recovered.values, false);
  return true;
}

// Why the axis cannot be run; empty if it can.
std::string defectOf(const Resize& resize, size_t axis) {
  Resize alone = resize;
  alone.policy = Policy::Stretch;
  alone.axes = {resize.axes[axis]};
  if (alone.isRunnable()) return "";
  const double value = alone.axes[0].scaleOrSize.factor;
  if (alone.axes[0].input.is(0)) return "the input is empty";
  if (std::isnan(value)) return "it is NaN";
  if (std::isinf(value)) return "it is infinite";
  if (value <= 0) return value == 0 ? "it is zero" : "it is negative";
  return !resize.bySizes && value < 1 ? "it leaves no output"
                                      : fmt::format("the length is above {}", limits::kLength);
}

std::optional<Expectation> replacementFor(const Site& site, const Resize& resize,
                                          const Evidence& evidence, size_t axis) {
  const Axis& own = resize.axes[axis];
  const bool marksUnknown = own.scaleOrSize.is(0) || own.scaleOrSize.is(-1);
  Expectation unchanged{
      own.input, axis == 0 ? "the input's own batch length" : "the input's own channel count"};
  const bool isOuter = marksUnknown && resize.rank() > 2 &&
                       (resizesAnAxisAfter(resize, axis) || evidence.keepsLength(axis));
  if (isOuter && axis == 0) return unchanged;

  const bool known = axis < resize.rank() && site.facts(0)->shape;
  auto expected = known ? evidence.fixedLength(axis) : std::nullopt;
  // A dynamic length may have been recorded at the example's, so there only a neighbour counts.
  if (expected && (own.input.isConstant() || expected->neighbour != nullptr || axis > 1))
    return expected;
  // In NHWC the second axis is the height, and the last one keeps its length.
  const size_t last = resize.rank() - 1;
  const bool channelsLast = resize.rank() == 4 && resize.keeps(last) && !resize.keeps(2) &&
                            resize.axes[last].input.isConstant() &&
                            resize.axes[last].input.factor <= 4;
  if (isOuter && axis == 1 && !channelsLast) return unchanged;
  for (const Expectation& each : known ? evidence.neighbours(axis) : std::vector<Expectation>()) {
    if (each.length.varies && each.neighbour != nullptr &&
        !dependsOn(site.graph, *each.neighbour, site.node))
      return each;
  }
  return std::nullopt;
}

void repairUnrunnable(const Site& site, const Resize& resize) {
  const Rule rule = resize.bySizes ? Rule::InvalidSize : Rule::InvalidScale;
  const Evidence evidence(site, true);
  std::map<size_t, Expectation> lengths;
  std::string defects;
  std::string action;
  bool repairable = true;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const std::string defect = defectOf(resize, axis);
    if (defect.empty()) continue;
    defects += fmt::format("{}on axis {} {}", defects.empty() ? "" : ", ", axis, defect);
    const auto replacement = replacementFor(site, resize, evidence, axis);
    repairable &= replacement.has_value();
    if (!replacement) continue;
    lengths.emplace(axis, *replacement);
    const Term& length = replacement->length;
    action +=
        fmt::format("{}give axis {} {}{}", action.empty() ? "" : "; ", axis,
                    length.isConstant() ? fmt::format("the length {}, from ", length.integer())
                                        : "the length from ",
                    replacement->source);
  }
  if (defects.empty())
    defects =
        fmt::format("the output {} is empty or impossibly large", describe(resize.outputShape()));

  Flag flag = site.flag(rule, "{} cannot be run: {}", describeParameter(site, resize), defects);
  const LengthRepair repair(site, resize, lengths);
  if (!repairable || lengths.empty() || !repair.isPossible()) {
    flag.help(
            "no recorded or neighbouring shape shows the length that was meant; correct the step "
            "that made the value")
        .leave();
  } else if (flag.fix(FixKind::Repair, action)) {
    repair.apply();
  }
}

// An overridable default that cannot run is as broken as a constant, for all who rely on it.
void exposeBrokenDefault(const Site& site, const Resize& resize) {
  if (resize.parameter == nullptr || !resize.hasRuntimeParameters()) return;
  const Values defaults = overridablesBehind(site.graph, {resize.parameter});
  if (defaults.empty()) return;
  bool broken = false;
  {
    const AssumeDefaults assumption(site.graph, defaults);
    const auto withDefaults = site.read();
    broken =
        withDefaults && (!withDefaults->isRunnable() ||
                         (damagingHalfStep(*withDefaults) && resizesAnAxisAfter(*withDefaults, 0)));
  }
  if (broken) fixOverridable(site, defaults, "its default cannot be run");
}

}  // namespace

void validateValues(const Site& site) {
  auto resize = site.context.hasOpenFault(site.node) ? std::nullopt : site.read();
  if (!resize) return;
  if (resize->hasRuntimeParameters()) {
    exposeBrokenDefault(site, *resize);
    resize = site.read();
    if (!resize) return;
  }
  const auto halfStep = damagingHalfStep(*resize);
  if (!(halfStep && repairDamagedScales(site, *resize, *halfStep)) && !resize->isRunnable())
    repairUnrunnable(site, *resize);
  for (const Axis& axis : resize->axes) {
    for (const Term& bound : {axis.roiStart, axis.roiEnd}) {
      if (!bound.isConstant() || std::isfinite(bound.factor) || resize->roi == nullptr) continue;
      site.flag(Rule::InvalidScale, "roi '{}', from {}, holds {}", resize->roi->name,
                describeMaker(*resize->roi), bound.factor)
          .leave();
      return;
    }
  }
}

}  // namespace resize_fix
