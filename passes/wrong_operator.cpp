//   opset 11:  Upsample<linear>(x, s)  ->  Resize<linear, asymmetric>(x, roi, s)
#include "lib/gate/convert.h"
#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kWrongOperator{
    .rule = Rule::WrongOperator,
    .code = "RF106",
    .name = "wrong-operator",
    .severity = Severity::Error,
    .summary = "The opset has no such operator, or none with these inputs",
    .explanation = R"(
Upsample ended with opset 9 and Resize began with opset 10; Upsample's scales became an input in opset
9. The node is rewritten with the sampling that ONNX Runtime gives the old operator: `asymmetric`,
rounding down when enlarging and up when shrinking.
Before opset 7, an Upsample with `height_scale` and `width_scale` is valid and stays as it is.)",
    .cures = {"Op registered for Upsample is deprecated in domain_version of",
              "No Op registered for Resize with domain_version of"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 13]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Upsample(x, scales)
})onnx"}};

// Upsample(x, "", scales), and the like: the inputs of a later version.
Diagnostics checkExtraInputs(const Site& site) {
  const Node& node = site.node;
  if (slotsOf(node).sizes != Slots::kNone || node.inputs.size() <= 2 || site.facts(0) == nullptr)
    return {};
  const std::vector<size_t> given = givenLists(site);
  Diagnostic found =
      site.flag(Rule::WrongOperator,
                "the node has {} inputs, but this version of {} takes only the data and scales",
                node.inputs.size(), node.op());
  if (given.size() != 1) return found;
  return found.fix(FixKind::Repair, "keep the one list that it is given",
                   edit::Rewire{&node, {node.input(0), node.input(given[0])}});
}

Diagnostics checkOperator(const Site& site) {
  const Node& node = site.node;
  const int opset = node.opset;
  const bool hasPair = node.findAttribute(kHeightAttribute) != nullptr ||
                       node.findAttribute(kWidthAttribute) != nullptr;
  const bool hasList = node.findAttribute("scales") != nullptr;
  const bool exists = node.is({"Upsample"}) == (opset < 10);
  if (exists && hasPair == (opset < 7) && hasList == (opset == 7 || opset == 8)) return {};
  const auto resize = site.read();
  if (!resize || !resize->isRunnable()) return {};
  if (!exists || opset < 7)
    return fitToOpset(site, *resize,
                      site.flag(Rule::WrongOperator, "opset {} has no {}{}", opset, node.op(),
                                exists ? " with a list of scales" : ""),
                      opset < 7 ? firstOpsetFor(resize->kernel) : 0);
  return fitToOpset(site, *resize,
                    site.flag(Rule::WrongOperator, "in opset {} the scales are {}", opset,
                              opset < 9 ? "the attribute 'scales'" : "an input"),
                    opset < 9 ? 9 : 0);
}

}  // namespace resize_fix
