// Has each node sample as the search of --expect proposes.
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
    .changesOutput = true};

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
    resamplings.push_back(
        {site, *resize, reading,
         site.flag(Rule::UnexpectedOutput, "it is {}, but {}", resize->describe(), evidence),
         evidence.empty() ? FixKind::Repair : FixKind::Unsafe});
  }
  return resample(context, std::move(resamplings));
}

}  // namespace resize_fix
