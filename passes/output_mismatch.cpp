//   Add(Resize(x [706], 224/706), skip [224])  ->  sizes [224]
#include <algorithm>
#include <cmath>

#include "lib/gate/lists.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kOutputMismatch{
    .rule = Rule::OutputMismatch,
    .code = "RF306",
    .name = "output-mismatch",
    .severity = Severity::Error,
    .summary = "The output does not fit the tensor that it is combined with",
    .explanation = R"(
706 x (224/706) is 223 in float32, and the Add that follows wants 224. Where the product is less than 1
away from the wanted size, or the declared shape agrees with the neighbour, the node gets that dimension.
A larger gap could as well mean a missing Pad or Slice, so closing it is an unsafe fix.
Where several Resize nodes are joined with a tensor that is not resized, that tensor shows the dimension.)",
    .cures = {"[ShapeInferenceError] Incompatible dimensions",
              "Non concat axis dimensions must match"},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,706] x, float[1,1,224] skip) => (float[1,1,224] sum)
<float[3] scales = {1, 1, 0.31728044}> {
  y = Resize(x, "", scales)
  sum = Add(y, skip)
})onnx"}};

Diagnostics checkOutputMismatch(const Site& site) {
  const auto sound = site.hasOpenFault(Rule::BakedBatch) ? std::nullopt : site.read();
  if (!sound || !sound->isRunnable() || !site.facts(0)->shape) return {};
  const Resize& resize = *sound;
  const Evidence evidence = site.evidence(false);
  WantedLengths lengths;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Term length = resize.outputLength(axis);
    for (const Expectation& each : evidence.neighbours(axis)) {
      // If the node does not change the batch or channel axis, it is not the cause of a mismatch
      // there.
      const bool clashes = length.isConstant() && each.length.isConstant() &&
                           !each.length.equals(length) && !(each.broadcasts && length.is(1));
      if (clashes && !(resize.keeps(axis) && axis < 2)) lengths.emplace(axis, each);
    }
  }
  if (lengths.empty()) return {};

  const Evidence withDeclared = site.evidence(true);
  const auto isEvident = [&](const auto& entry) {
    const auto& [axis, expected] = entry;
    const auto declared = withDeclared.declared(axis);
    const double product = resize.axes[axis].input.factor * resize.axes[axis].scaleOrSize.factor;
    const bool roundedAway = !resize.bySizes &&
                             std::abs(product - expected.length.factor) < 0.999 &&
                             expected.length.factor > resize.outputLength(axis).factor;
    const auto agreed = withDeclared.fixedLength(axis);
    return agreed && agreed->length.equals(expected.length) &&
           (roundedAway || (declared && declared->length.equals(expected.length)));
  };
  const auto& [axis, expected] = *lengths.begin();
  Diagnostic found =
      site.flag(Rule::OutputMismatch, "{} give axis {} the size {}, but it is {} in {}",
                describeParameter(site, resize), axis, resize.outputLength(axis).integer(),
                expected.length.integer(), expected.source);
  const bool disputed = std::ranges::any_of(lengths, [&](const auto& entry) {
    return std::ranges::any_of(evidence.neighbours(entry.first), [&](const Expectation& each) {
      return each.length.isConstant() && !each.length.equals(entry.second.length) &&
             !evidence.isEcho(each);
    });
  });
  if (disputed) return found.help("the node's neighbours do not agree with each other either");
  const FixKind kind = std::ranges::all_of(lengths, isEvident) ? FixKind::Repair : FixKind::Unsafe;
  return offerLengths(found, site, resize, lengths, {kind, "resize to the neighbour's dimensions"});
}

}  // namespace resize_fix
