#include "lib/rule/rule.h"

#include <algorithm>

#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {

const RuleInfo& infoOf(Rule rule) {
  return *std::ranges::find(allRules(), rule, &RuleInfo::rule);
}

bool isForm(Rule rule) {
  return rule >= Rule::Respell;
}

bool changesOutput(Rule rule) {
  return rule == Rule::QuantizedScales || rule == Rule::CropLength ||
         rule == Rule::ScalesFromShapes || rule == Rule::MixedTypes ||
         rule == Rule::NarrowLengths ||
         (rule >= Rule::LeadingOnes && rule <= Rule::UnexpectedOutput) ||
         (rule >= Rule::MissingInput && rule <= Rule::BakedSize);
}

std::optional<Rule> ruleNamed(std::string_view word) {
  const std::string wanted = lowercase(std::string(word));
  for (const RuleInfo& info : allRules()) {
    if (wanted == lowercase(std::string(info.code)) || wanted == info.name) return info.rule;
  }
  return std::nullopt;
}

Rule findRule(std::string_view word) {
  if (const auto rule = ruleNamed(word)) return *rule;
  std::vector<std::string> names;
  for (const RuleInfo& info : allRules()) names.emplace_back(info.name);
  if (const auto suggestion = closest(word, names))
    throw Error("unknown rule '{}'; did you mean '{}'?", word, *suggestion);
  throw Error("unknown rule '{}'; --list-rules shows them all", word);
}

std::string_view nameOf(Severity severity) {
  if (severity == Severity::Note) return "note";
  return severity == Severity::Warning ? "warning" : "error";
}

std::string explain(Rule rule) {
  const RuleInfo& info = infoOf(rule);
  std::string text =
      fmt::format("## {} {}\n\n{}.\n{}\n", info.code, info.name, info.summary, info.explanation);
  if (!info.cures.empty()) text += "\nErrors that it cures:\n\n";
  for (const std::string_view error : info.cures) text += fmt::format("    {}\n", error);
  return text;
}

bool RuleSelection::includes(Rule rule) const {
  if (std::ranges::count(ignored, rule) > 0) return false;
  const bool narrowed =
      std::ranges::any_of(selected, [&](Rule other) { return isForm(other) == isForm(rule); });
  return !narrowed || std::ranges::count(selected, rule) > 0;
}

}  // namespace resize_fix
