//   scales [0.996,0.996,2,2]  ->  scales [1,1,2,2]
#include <algorithm>
#include <cmath>

#include "lib/gate/lists.h"
#include "lib/resize/recover_scales.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kDamagedScale{.rule = Rule::DamagedScale,
                                    .code = "RF305",
                                    .name = "damaged-scale",
                                    .severity = Severity::Error,
                                    .summary = "The scale of the batch or channel axis is almost 1",
                                    .explanation = R"(
This is what is left when an optimizer folds quantized scales. If each scale lies within half an 8-bit
step of a multiple of 1/4, or a shape confirms it, the scales are restored. Axis 0 counts as a batch only
if another axis is resized, and its dimension is 1 or a declared or neighbouring shape keeps it.)",
                                    .cures = {"'Linear' mode only supports:"},
                                    .changesOutput = true,
                                    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {0.996, 0.996, 2, 2}> {
  y = Resize<mode = "linear">(x, "", scales)
})onnx"}};

namespace {

// If the batch scale is slightly different from 1, it went through quantization, and so did the
// other scales.
std::optional<double> damagingHalfStep(const Resize& resize) {
  const auto scales = numbersOf(resize.scalesOrSizes());
  if (resize.bySizes || !scales || resize.rank() < 3 || !resize.axes[0].listed) return std::nullopt;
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

}  // namespace

Diagnostics checkDamagedScales(const Site& site) {
  const auto sound = site.readSound();
  const auto halfStep = sound ? damagingHalfStep(*sound) : std::nullopt;
  if (!halfStep) return {};
  const Resize& resize = *sound;
  const bool resizesAnother = resizesAnAxisAfter(resize, 0);
  const Axis& first = resize.axes[0];
  // The same unusual scale on batch and channels is hardly intended, even if no shape confirms
  // that.
  const bool isLikely = resizesAnother && first.scaleOrSize.equals(resize.axes[1].scaleOrSize);
  // A shape that the unchanged scale also gives is no evidence by itself.
  const bool isKept = (isLikely || !resize.outputLength(0).equals(first.input)) &&
                      site.evidence(true).keepsLength(0);
  const bool isBatch = isKept || (resizesAnother && first.input.is(1));
  if (!isBatch && !isLikely) return {};
  std::vector<Interval> intervals;
  intervals.reserve(resize.rank());
  for (const size_t axis : resize.listedAxes())
    intervals.push_back(Interval::around(resize.axes[axis].scaleOrSize.factor, *halfStep));
  const Recovered recovered = recover(site.graph, site.node, intervals, true);
  return site
      .flag(Rule::DamagedScale, "{} are almost 1 on the batch axis, as after quantization",
            describeParameter(site, resize))
      .fix(isBatch && !recovered.guessed ? FixKind::Repair : FixKind::Unsafe,
           fmt::format("restore {}, {}", describe(recovered.values), recovered.evidence),
           withList(site, recovered.values, false));
}

}  // namespace resize_fix
