#include "tools/onnx-resize-fix/rule_help.h"

#include "lib/driver/explain_error.h"
#include "lib/os/input_file.h"
#include "lib/rule/rule.h"
#include "lib/support/error.h"

using namespace resize_fix;

std::string listRules() {
  std::string text;
  for (const RuleInfo& rule : allRules())
    text += fmt::format("{}  {:<22} {:<8} {}\n", rule.code, rule.name,
                        isForm(rule.rule) ? "form" : nameOf(rule.severity), rule.summary);
  return text;
}

std::string explainRuleOrError(std::string text, const std::vector<std::string>& targets) {
  constexpr uint64_t kLongestLog = 1 << 24;
  if (text == "-") {
    // An error is at the end of a log.
    const InputFile log = InputFile::open(text);
    const uint64_t length = std::min(log.size(), kLongestLog);
    text = log.read(log.size() - length, length);
  }
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  if (const auto rule = ruleNamed(text)) return explain(*rule);
  if (const auto explanation = explainError(text, targets)) return *explanation;
  if (text.size() < 40 && text.find_first_of(" \n") == std::string::npos)
    return explain(findRule(text));
  throw Error(
      "this is no rule, and no error that we know resampling to cause; --survey MODEL shows what "
      "each backend makes of the model, and --runner tries your own");
}
