//   Add(Resize(x, sizes = [1,3,16,16]), skip [1,3,h,w])  ->  sizes from the shape of skip
#include "lib/gate/lists.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kBakedSize{
    .rule = Rule::BakedSize,
    .code = "RF308",
    .name = "baked-size",
    .severity = Severity::Warning,
    .summary = "Sizes fix a dimension that a dynamic neighbour contradicts",
    .explanation = R"(
The output is added or joined to a tensor whose dimension follows the model's input, so the model runs at
one size only. The unsafe fix takes the size from that tensor. Any other fixed size is ordinary
preprocessing, and is not reported.)",
    .cures = {"Attempting to broadcast an axis by a dimension other than 1."},
    .changesOutput = true,
    .example = {.options = "--unsafe-fixes", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] sum)
<int64[4] sizes = {1, 3, 8, 8}> {
  small = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
  y = Resize(small, "", "", sizes)
  sum = Add(y, x)
})onnx"}};

Diagnostics checkBakedSize(const Site& site) {
  const auto sound = site.readSound();
  if (!sound || !sound->isRunnable() || !sound->bySizes || sound->policy != Policy::Stretch ||
      !site.facts(0)->shape)
    return {};
  const Resize& resize = *sound;
  const Evidence evidence = site.evidence(false);
  WantedLengths lengths;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Term& size = resize.axes[axis].scaleOrSize;
    if (!size.isConstant() || !resize.axes[axis].listed || (axis < 2 && resize.keeps(axis)))
      continue;
    for (const Expectation& each : evidence.neighbours(axis)) {
      if (!each.length.varies || (each.broadcasts && size.is(1))) continue;
      if (!evidence.isEcho(each)) lengths.emplace(axis, each);
    }
  }
  if (lengths.empty()) return {};
  const auto& [axis, expected] = *lengths.begin();
  Diagnostic found = site.flag(Rule::BakedSize, "{} fix axis {} at {}, but it is dynamic in {}",
                               describeParameter(site, resize), axis,
                               resize.axes[axis].scaleOrSize.integer(), expected.source);
  return offerLengths(found, site, resize, lengths,
                      {FixKind::Unsafe, "take the dimensions from that tensor"});
}

}  // namespace resize_fix
