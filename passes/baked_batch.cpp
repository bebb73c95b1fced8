//   x [n,3,8,8]:  sizes [1,3,16,16]  ->  scales [1,1,2,2]
#include <algorithm>

#include "lib/gate/lists.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kBakedBatch{
    .rule = Rule::BakedBatch,
    .code = "RF307",
    .name = "baked-batch",
    .severity = Severity::Warning,
    .summary = "Sizes fix a batch or channel dimension that is dynamic",
    .explanation = R"(
The tracer wrote its example's batch size into `sizes`. Given any other batch, the node resamples along
the batch: items are dropped or repeated without an error. The unsafe fix keeps the input's dimension.
Axis 0 counts as a batch only if its size is 1 while another axis is resized, or a declared or neighbouring
shape keeps its size: it may as well be the height of an HWC image.)",
    .changesOutput = true,
    .example = {.options = "--unsafe-fixes", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[n,3,4,4] x) => (float[n,3,8,8] y)
<int64[4] sizes = {1, 3, 8, 8}> {
  y = Resize(x, "", "", sizes)
})onnx"}};

namespace {

// Axis 1, unless the fixed sizes show the channels to be last.
std::optional<size_t> channelAxis(const Resize& resize) {
  if (resize.rank() < 3) return std::nullopt;
  const Axis& second = resize.axes[1];
  const Axis& last = resize.axes.back();
  if (resize.rank() == 3)
    return resize.axes[0].input.varies &&
                   !(last.input.isConstant() && last.scaleOrSize.equals(last.input))
               ? std::optional<size_t>(1)
               : std::nullopt;
  if (second.input.isConstant()) return 1;
  const bool lastStays = last.input.isConstant()
                             ? last.scaleOrSize.equals(last.input)
                             : last.scaleOrSize.isConstant() && last.scaleOrSize.factor <= 4 &&
                                   second.scaleOrSize.factor > 4;
  return lastStays ? resize.rank() - 1 : 1;
}

}  // namespace

Diagnostics checkBakedBatch(const Site& site) {
  const auto sound = site.readSound();
  if (!sound || !sound->isRunnable() || !sound->bySizes || sound->policy != Policy::Stretch ||
      sound->rank() <= 2 || !site.facts(0)->shape)
    return {};
  const Resize& resize = *sound;
  // Pinning the input's shape with --input-shape must not hide the fault.
  const Axis& batch = resize.axes[0];
  const bool isPinnedOtherwise = !site.options().inputShapes.empty() && batch.input.isConstant() &&
                                 batch.scaleOrSize.isConstant() &&
                                 !batch.scaleOrSize.equals(batch.input);
  if (!isPinnedOtherwise &&
      std::ranges::none_of(resize.axes, [](const Axis& axis) { return axis.input.varies; }))
    return {};
  // Axis 0 may as well be the height of an image, or time.
  const bool resizesAnother = resize.changedAxes().size() > (resize.keeps(0) ? 0 : 1);
  const bool isBatch = resize.keeps(0) || (resize.axes[0].scaleOrSize.is(1) && resizesAnother) ||
                       site.evidence(true).keepsLength(0);
  if (!isBatch) return {};
  WantedLengths lengths;
  for (const auto axis : {std::optional<size_t>(0), channelAxis(resize)}) {
    if (axis && (resize.axes[*axis].input.varies || (axis == 0 && isPinnedOtherwise)) &&
        resize.axes[*axis].scaleOrSize.isConstant())
      lengths.emplace(*axis, Expectation{resize.axes[*axis].input, ""});
  }
  if (lengths.empty()) return {};
  const size_t first = lengths.begin()->first;
  Diagnostic found =
      site.flag(Rule::BakedBatch,
                "{} fix the {} at {}, but the input's is {}: any other is resampled to that",
                describeParameter(site, resize), first == 0 ? "batch size" : "channel count",
                resize.axes[first].scaleOrSize.integer(),
                resize.axes[first].input.varies ? "dynamic" : "pinned otherwise");
  return offerLengths(found, site, resize, lengths,
                      {FixKind::Unsafe, "keep the input's own size there"});
}

}  // namespace resize_fix
