//   Resize(x [1,3,4,4]) -> y [1,3,8,8]  ->  Resize(x, sizes = [1,3,8,8])
#include <algorithm>

#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kMissingInput{
    .rule = Rule::MissingInput,
    .code = "RF301",
    .name = "missing-input",
    .severity = Severity::Error,
    .summary = "The node lacks data, scales and sizes, or the roi of a crop",
    .explanation = R"(
Missing scales and sizes are restored where a declared or neighbouring shape gives every dimension.)",
    .cures = {"Either scales or sizes MUST be provided as input.",
              "Either `sizes` or `scales` must be provided, but not both of them"},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y) {
  y = Resize(x)
})onnx"}};

namespace {

Diagnostic restoreMissingParameter(const Site& site, const Terms& shape) {
  Diagnostic found = site.flag(Rule::MissingInput, "the node has neither scales nor sizes");
  const auto listed = listedAxes(site.node, shape.size()).value_or(std::vector<size_t>());
  const auto unchanged = readWith(site.graph, site.node, Terms(listed.size(), Term::of(1)), false);
  const Evidence evidence = site.evidence(true);
  WantedLengths lengths;
  for (const size_t axis : listed) {
    if (const auto expected = evidence.fixedLength(axis)) {
      lengths.emplace(axis, *expected);
    } else if (axis >= 2 || shape.size() < 3) {
      lengths.clear();
      break;
    }
  }
  // Axes whose size no shape shows are assumed to be batch and channels, but only if another axis
  // is resized.
  const bool resizesAnother = std::ranges::any_of(
      lengths, [&](const auto& entry) { return !entry.second.length.equals(shape[entry.first]); });
  if (!unchanged || lengths.empty() || (lengths.size() < listed.size() && !resizesAnother))
    return found.help("no declared or neighbouring shape shows the output's dimensions");
  return offerLengths(
      found, site, *unchanged, lengths,
      {FixKind::Repair, "take the dimensions from " + lengths.rbegin()->second.source});
}

}  // namespace

Diagnostics checkMissingInputs(const Site& site) {
  if (site.hasOpenFault() || site.read()) return {};
  const Node& node = site.node;
  if (site.facts(0) == nullptr || node.output() == nullptr || node.outputs.size() > 1 ||
      node.inputs.size() > 4)
    return site.flag(Rule::MissingInput,
                     "the node must have a data input, at most three more, and one output");
  const Slots slots = slotsOf(node);
  Diagnostics all;
  if (node.attribute<std::string>(kCoordinatesAttribute) == spell(Coordinates::Crop) &&
      !isGiven(site.facts(slots.roi)))
    all += site.flag(Rule::MissingInput, "the Resize crops, but has no roi");
  const bool hasAttribute = node.input(slots.scales) == nullptr && scalesAttributeOf(node);
  if (!hasAttribute && !isGiven(site.facts(slots.scales)) && !isGiven(site.facts(slots.sizes)))
    all += restoreMissingParameter(site, site.facts(0)->shape.value_or(Terms()));
  return all;
}

}  // namespace resize_fix
