#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// Errors and warnings are faults: a model with an error is refused, and one with a warning runs
// but is wrong, or left to the CPU. A note only informs.
enum class Severity : uint8_t { Note, Warning, Error };

enum class Rule : uint8_t {
#define RULE(name) name,
#define FORM(name) name,
#include "lib/rule/list.h"
};
constexpr size_t kRuleCount =
    std::initializer_list<Rule>{
#define RULE(name) Rule::name,
#define FORM(name) Rule::name,
#include "lib/rule/list.h"
    }
        .size();

// A model for which the rule reports a finding or, for a replacement, a model in which it is used.
struct RuleExample {
  std::string_view options{};
  // In ONNX's text syntax.
  std::string_view model;
  // Python that writes the other files that the options name.
  std::string_view script{};
};

// The one source of --list-rules, --explain and docs/rules. Codes and names never change.
struct RuleInfo {
  Rule rule;
  std::string_view code;
  std::string_view name;
  Severity severity;
  std::string_view summary;
  // Markdown.
  std::string_view explanation;
  // Runtime errors that it cures, as people would search for them. "..." stands for any words.
  std::vector<std::string_view> cures{};
  // The rule's repair changes a node's scales or sizes, and therefore its output.
  bool changesOutput = false;
  RuleExample example;
};

namespace rules {
#define RULE(name) extern const RuleInfo k##name;
#define FORM(name) RULE(name)
#include "lib/rule/list.h"
}  // namespace rules

// In the order of their codes.
std::span<const RuleInfo> allRules();
const RuleInfo& infoOf(Rule rule);
bool isForm(Rule rule);
// By code or name.
std::optional<Rule> ruleNamed(std::string_view word);
// Like ruleNamed(), but throws Error, with a suggestion, if there is no such rule.
Rule findRule(std::string_view word);

std::string_view nameOf(Severity severity);
// What the rule finds and why, as a Markdown section.
std::string describeRule(Rule rule);
// Like describeRule(), with the errors that the rule cures and an example.
std::string explain(Rule rule);

// --select and --ignore. Replacements are selected separately from the other rules, so that
// selecting one replacement does not switch the repairs off.
struct RuleSelection {
  std::vector<Rule> selected;
  std::vector<Rule> ignored;

  [[nodiscard]] bool includes(Rule rule) const;
};

}  // namespace resize_fix
