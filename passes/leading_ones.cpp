//   Resize(x [2,3,8,8], sizes = [1,1,16,16])  ->  Resize(x, sizes = [2,3,16,16])
//
// Scales start with 1, 1, and people write sizes the same way.
#include <algorithm>

#include "lib/gate/lists.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kLeadingOnes{.rule = Rule::LeadingOnes,
                                   .code = "RF316",
                                   .name = "leading-ones",
                                   .severity = Severity::Warning,
                                   .summary = "Sizes start with 1, 1 as scales do",
                                   .explanation = R"(
Sizes are the output's dimensions, so these shrink the batch and the channels to 1. The fix keeps the input's dimensions there, and is
unsafe. This is a fault where a declared or neighbouring shape keeps them too, and otherwise a note.)",
                                   .cures = {"'Linear' mode only supports:"},
                                   .changesOutput = true,
                                   .example = {.options = "--unsafe-fixes", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int64[4] sizes = {1, 1, 8, 8}> {
  y = Resize(x, "", "", sizes)
})onnx"}};

namespace {

// Whether a Conv reads the output, with weights for this many channels.
bool convolvesChannels(const Site& site, const Term& channels) {
  return std::ranges::any_of(readersOf(*site.node.output()).uses, [&](const Use& use) {
    const Value* weights = use.node->is({"Conv"}) && use.input == 0 ? use.node->input(1) : nullptr;
    const auto shape = weights != nullptr ? site.graph.facts(*weights).staticShape() : std::nullopt;
    const auto groups = static_cast<double>(use.node->attribute<int64_t>("group").value_or(1));
    return shape && shape->size() > 2 && !channels.is(1) &&
           channels.is(static_cast<double>((*shape)[1]) * groups);
  });
}

}  // namespace

Diagnostics checkLeadingOnes(const Site& site) {
  const auto resize = site.readSound();
  if (!resize || !resize->bySizes || resize->policy != Policy::Stretch || resize->rank() < 3 ||
      !resize->isRunnable() || !site.facts(0)->shape || site.node.output() == nullptr)
    return {};
  WantedLengths lengths;
  bool losesData = false;
  for (const size_t axis : {0U, 1U}) {
    const Axis& each = resize->axes[axis];
    if (!each.listed || !each.scaleOrSize.is(1)) return {};
    if (!each.input.is(1)) lengths.emplace(axis, Expectation{each.input, ""});
    losesData |= each.input.isConstant() && each.input.factor > 1;
  }
  // An image with its channels last may well be shrunk to one pixel.
  if (!losesData || resize->changedAxes().back() < 2) return {};

  const Evidence evidence = site.evidence(true);
  const auto isShown = [&](const auto& entry) { return evidence.keepsLength(entry.first); };
  const auto isMeant = [&](const auto& entry) {
    const auto fixed = evidence.fixedLength(entry.first);
    return entry.second.length.isConstant() && fixed && fixed->length.is(1);
  };
  // Where a neighbour cannot take the output, output-mismatch has the evidence for a repair.
  const auto clashes = [&](const auto& entry) {
    return std::ranges::any_of(evidence.neighbours(entry.first), [](const Expectation& each) {
      return !each.broadcasts && each.length.isConstant() && !each.length.is(1);
    });
  };
  if (std::ranges::any_of(lengths, isMeant) || std::ranges::any_of(lengths, clashes)) return {};
  const bool isEvident =
      std::ranges::any_of(lengths, isShown) || convolvesChannels(site, resize->axes[1].input);
  Diagnostic found =
      site.flag(Rule::LeadingOnes, "{} shrink the first two axes of its input {} to 1{}",
                describeParameter(site, *resize), describe(resize->inputShape()),
                isEvident ? ", though a declared or neighbouring shape keeps them" : "");
  // The declared shapes that contradict the node must not be updated to match it.
  found.asNoteIf(!isEvident).disputesShape = isEvident;
  return offerLengths(found, site, *resize, lengths,
                      {FixKind::Unsafe, "keep the input's own dimensions there"});
}

}  // namespace resize_fix
