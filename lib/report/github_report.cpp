// Workflow commands, which GitHub Actions shows as annotations.
#include <fmt/format.h>

#include "lib/report/format.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// printable() has taken care of line breaks, so no text can start a command of its own.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : printable(text))
    result += special.find(letter) == std::string_view::npos ? std::string(1, letter)
                                                             : fmt::format("%{:02X}", letter);
  return result;
}

std::string command(Severity level, std::string_view title, std::string_view message,
                    const Outcome& outcome) {
  return fmt::format("::{} file={},title={}::{}\n",
                     level == Severity::Note ? "notice" : nameOf(level),
                     escaped(outcome.model, "%:,"), escaped(title, "%:,"),
                     // The log shows only the message, so the path is in there too.
                     escaped(fmt::format("{}: {}", outcome.model, message), "%"));
}

std::string section(const Outcome& outcome, const Style& style) {
  std::string text;
  for (const Finding& finding : outcome.report.findings) {
    const Severity level = outcome.hasFixed(finding) ? Severity::Note : finding.severity;
    const RuleInfo& rule = infoOf(finding.rule);
    if (level != Severity::Note || !style.quiet)
      text += command(level, fmt::format("{} {}", rule.code, rule.name),
                      annotationOf(finding, outcome), outcome);
  }
  if (const std::string cause = outcome.whatStoppedIt(); !cause.empty())
    return text + command(Severity::Error, nameOf(outcome.status()), cause, outcome);
  if (outcome.verification && !(style.quiet && outcome.verification->caveats.empty()))
    text += command(Severity::Note, "verified",
                    "verified " + describeVerified(*outcome.verification), outcome);
  return text;
}

}  // namespace

const Format kGithubFormat{"github", [] { return std::string(); }, section, "",
                           [](const Tally&, const Style&) { return std::string(); }};

}  // namespace resize_fix
