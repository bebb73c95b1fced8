// Changes each node to sample as the search of --expect proposes.
#include "lib/gate/resample.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kUnexpectedOutput{
    .rule = Rule::UnexpectedOutput,
    .code = "RF318",
    .name = "unexpected-output",
    .severity = Severity::Warning,
    .summary = "Another interpretation of the node gives the expected output",
    .explanation = R"(
With `--expect`, the model gave other outputs than yours, and gives yours once this node samples in another
way. One sample is evidence and no proof, so the fix is unsafe.)",
    .changesOutput = true,
    .example = {.options = "--verify-input x=x.npy --expect y=y.npy --unsafe-fixes",
                .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,3] x) => (float[1,1,5] y)
<int64[3] sizes = {1, 1, 5}> {
  y = Resize<mode = "linear">(x, "", "", sizes)
})onnx",
                .script = R"python(
import numpy

numpy.save("x.npy", numpy.float32([[[0, 4, 2]]]))
numpy.save("y.npy", numpy.float32([[[0, 2, 4, 3, 2]]])))python"}};

Diagnostics followProposals(const Context& context) {
  const Proposals& proposals = context.options.proposals;
  if (proposals.empty() || !context.options.rules.includes(Rule::UnexpectedOutput)) return {};
  std::vector<Resampling> resamplings;
  for (const Site& site : context.sites()) {
    const auto resize = site.hasOpenFault() || site.node.added ? std::nullopt : site.readRunnable();
    const auto found = resize ? proposals.find(addressOf(*site.node.output())) : proposals.end();
    if (found == proposals.end() || !found->second.reading.changesInAnyArithmetic(*resize) ||
        std::ranges::count(context.editsOf(site.node.output()), Rule::UnexpectedOutput,
                           &LoggedEdit::rule) > 0)
      continue;
    const auto& [reading, evidence] = found->second;
    resamplings.push_back({site, *resize, reading,
                           site.flag(Rule::UnexpectedOutput, "the Resize is {}, but {}",
                                     resize->describe(), evidence),
                           evidence.empty() ? FixKind::Repair : FixKind::Unsafe});
  }
  return resample(context, std::move(resamplings));
}

}  // namespace resize_fix
