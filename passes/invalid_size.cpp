//   sizes [0,21,224,224]  ->  sizes [1,21,224,224]
//
// A scale that cannot be run is found and repaired in the same way, so this raises invalid-scale
// too.
#include <algorithm>
#include <cmath>

#include "lib/gate/lists.h"
#include "lib/support/limits.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kInvalidSize{.rule = Rule::InvalidSize,
                                   .code = "RF303",
                                   .name = "invalid-size",
                                   .severity = Severity::Error,
                                   .summary = "A size is zero, negative or too large",
                                   .explanation = R"(
Constant folders write 0 or -1 for a dimension that they do not know; the cleanup of qonnx 0.3.0 does.
On the batch or channel axis the repair is the input's own dimension. Elsewhere a declared or neighbouring
shape must show the dimension.)",
                                   .cures = {"Scale value should be greater than 0."},
                                   .changesOutput = true,
                                   .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int64[4] sizes = {0, 3, 8, 8}> {
  y = Resize(x, "", "", sizes)
})onnx"}};

namespace {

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
                                      : fmt::format("the size is above {}", limits::kLength);
}

std::optional<Expectation> replacementFor(const Site& site, const Resize& resize,
                                          const Evidence& evidence, size_t axis) {
  const Axis& own = resize.axes[axis];
  const bool marksUnknown = own.scaleOrSize.is(0) || own.scaleOrSize.is(-1);
  Expectation unchanged{own.input,
                        axis == 0 ? "the input's own batch size" : "the input's own channel count"};
  const bool isOuter = marksUnknown && resize.rank() > 2 &&
                       (resizesAnAxisAfter(resize, axis) || evidence.keepsLength(axis));
  if (isOuter && axis == 0) return unchanged;

  const bool known = axis < resize.rank() && site.facts(0)->shape;
  auto expected = known ? evidence.fixedLength(axis) : std::nullopt;
  // A dynamic dimension may have been declared with the size of the exporter's example input, so
  // for batch and channels only a neighbour counts as evidence.
  if (expected && (own.input.isConstant() || expected->neighbour != nullptr || axis > 1))
    return expected;
  // In NHWC the second axis is the height, and the last one keeps its size.
  const size_t last = resize.rank() - 1;
  const bool channelsLast = resize.rank() == 4 && resize.keeps(last) && !resize.keeps(2) &&
                            resize.axes[last].input.isConstant() &&
                            resize.axes[last].input.factor <= 4;
  if (isOuter && axis == 1 && !channelsLast) return unchanged;
  for (const Expectation& each : known ? evidence.neighbours(axis) : std::vector<Expectation>()) {
    if (each.length.varies && each.neighbour != nullptr && !evidence.isEcho(each)) return each;
  }
  return std::nullopt;
}

}  // namespace

Diagnostics checkRunnable(const Site& site) {
  const auto sound = site.readSound();
  if (!sound || sound->isRunnable()) return {};
  const Resize& resize = *sound;
  const Rule rule = resize.bySizes ? Rule::InvalidSize : Rule::InvalidScale;
  const Evidence evidence = site.evidence(true);
  WantedLengths lengths;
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
    action += fmt::format("{}give axis {} {}{}", action.empty() ? "" : "; ", axis,
                          length.isConstant() ? fmt::format("the size {}, from ", length.integer())
                                              : "the size from ",
                          replacement->source);
  }
  if (defects.empty())
    defects =
        fmt::format("the output {} is empty or impossibly large", describe(resize.outputShape()));

  Diagnostic found =
      site.flag(rule, "{} cannot be run: {}", describeParameter(site, resize), defects);
  if (const auto whole =
          repairable && !lengths.empty() ? withLengths(site, resize, lengths) : std::nullopt)
    return found.fix(FixKind::Repair, action, *whole);
  return found.help(
      "no declared or neighbouring shape shows the size that was meant; correct the tool that "
      "wrote the value");
}

}  // namespace resize_fix
