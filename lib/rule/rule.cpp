#include "lib/rule/rule.h"

#include <algorithm>
#include <array>

#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {

namespace {

struct ListedRule {
  const RuleInfo* info;
  bool isForm;
};
constexpr std::array<ListedRule, kRuleCount> kListedRules{{
#define RULE(name) {&rules::k##name, false},
#define FORM(name) {&rules::k##name, true},
#include "lib/rule/list.h"
}};

}  // namespace

std::span<const RuleInfo> allRules() {
  static const std::vector<RuleInfo> kSorted = [] {
    std::vector<RuleInfo> sorted;
    sorted.reserve(kRuleCount);
    for (const ListedRule& each : kListedRules) sorted.push_back(*each.info);
    std::ranges::sort(sorted, {}, &RuleInfo::code);
    return sorted;
  }();
  return kSorted;
}

const RuleInfo& infoOf(Rule rule) {
  return *kListedRules.at(static_cast<size_t>(rule)).info;
}

bool isForm(Rule rule) {
  return kListedRules.at(static_cast<size_t>(rule)).isForm;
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

std::string describeRule(Rule rule) {
  const RuleInfo& info = infoOf(rule);
  return fmt::format("## {} {}\n\n{}.\n{}\n", info.code, info.name, info.summary, info.explanation);
}

std::string explain(Rule rule) {
  const RuleInfo& info = infoOf(rule);
  std::string text = describeRule(rule);
  if (!info.cures.empty()) text += "\nErrors that it cures:\n\n";
  for (const std::string_view error : info.cures) text += fmt::format("    {}\n", error);
  const RuleExample& example = info.example;
  text += fmt::format("\nAn example{}:\n\n```{}\n```\n",
                      example.options.empty() ? "" : fmt::format(", with `{}`", example.options),
                      example.model);
  if (!example.script.empty()) text += fmt::format("\n```python{}\n```\n", example.script);
  return text;
}

bool RuleSelection::includes(Rule rule) const {
  if (std::ranges::count(ignored, rule) > 0) return false;
  const bool narrowed =
      std::ranges::any_of(selected, [&](Rule other) { return isForm(other) == isForm(rule); });
  return !narrowed || std::ranges::count(selected, rule) > 0;
}

}  // namespace resize_fix
