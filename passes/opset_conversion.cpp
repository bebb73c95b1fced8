#include "lib/analysis/misfit.h"
#include "lib/analysis/what_if.h"
#include "lib/gate/convert.h"
#include "lib/support/error.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kOpsetConversion{.rule = Rule::OpsetConversion,
                                       .code = "RF505",
                                       .name = "opset-conversion",
                                       .severity = Severity::Error,
                                       .summary = "The model changes opset, or cannot",
                                       .explanation = R"(
`--opset` keeps each Resize's sampling table, which onnx's converter does not: from 10 to 11 it turns
`asymmetric` into `half_pixel`. Another operator is converted only where that is known to keep its
meaning, and the result fits the new opset's schema. Any that is not is named, and the model keeps its
opset. A target that miscomputes Upsample or Resize-10 has the model raised to opset 11 in the same way. So has a
model from before opset 11 that needs a fix and has an If whose branches differ in shape: runtimes load that only
while they cannot infer the shapes.)",
                                       .example = {.options = "--opset 13", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 10]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "linear">(x, scales)
})onnx"}};

Diagnostics convertToRequestedOpset(const Context& context) {
  const int current = context.graph.opset();
  const int wanted = context.options.opset.value_or(current);
  // A model of custom operators alone has no opset to convert.
  if (wanted == current || current == 0) return {};
  return convertOpset(context, wanted, fmt::format("'--opset' asks for {}", wanted));
}

Diagnostics raiseOpsetForBranches(const Context& context) {
  constexpr int kOpset = 11;
  const Node* node = context.needsNewerIf() || context.options.pins()
                         ? findUnlikeBranches(context.graph)
                         : nullptr;
  if (node == nullptr || context.options.opset.value_or(kOpset) < kOpset) return {};
  const auto conversion = tryOpset(
      context, kOpset,
      fmt::format("only a later one lets the branches of {} differ in shape", node->label()));
  return conversion ? *conversion : Diagnostics();
}

// A repair that waits for the conversion may change a size, so no sampling table may rely on that
// size.
Diagnostics raiseOpsetForRepairs(const Context& context) {
  if (!context.needsNewerIf() && !context.options.pins()) return {};
  Assumptions open;
  for (const Site& site : context.sites()) {
    if (!site.hasOpenFault() || site.node.output() == nullptr) continue;
    const Facts& facts = site.graph.facts(*site.node.output());
    if (facts.shape)
      open.emplace_back(site.node.output(), Facts{facts.type, Terms(facts.shape->size())});
  }
  const WhatIf unrepaired(std::move(open));
  return raiseOpsetForBranches(context);
}

Diagnostics checkPinnedBranches(const Context& context) {
  if (const Node* node = context.options.pins() ? findUnlikeBranches(context.graph) : nullptr)
    throw Error(
        "with pinned inputs, runtimes would see that the branches of {} differ in shape. Only "
        "opset 11 "
        "allows that, and the model was not converted to it; run with '--opset 11' alone to see "
        "why",
        node->label());
  return {};
}

}  // namespace resize_fix
