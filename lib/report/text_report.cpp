#include <fmt/format.h>

#include "lib/report/format.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

enum class Ink : uint8_t { Bold = 1, Red = 31, Green = 32, Yellow = 33, Blue = 34, Cyan = 36 };

std::string paint(std::string_view text, Ink ink, bool colour) {
  return colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(ink), text)
                : std::string(text);
}

Ink inkOf(Severity severity) {
  if (severity == Severity::Note) return Ink::Cyan;
  return severity == Severity::Warning ? Ink::Yellow : Ink::Red;
}

std::string modelOf(const Outcome& outcome) {
  return outcome.model == "-" ? "standard input" : outcome.model;
}

std::string formatFinding(const Finding& finding, const Outcome& outcome, const Style& style) {
  const RuleInfo& rule = infoOf(finding.rule);
  const auto line = [&](std::string_view label, Ink ink, std::string_view text) {
    return fmt::format("  {} {}\n", paint(label, ink, style.colour), printable(text));
  };
  const std::string heading =
      fmt::format("{}[{} {}]:", nameOf(finding.severity), rule.code, rule.name);
  std::string text = fmt::format("{} {}\n", paint(heading, inkOf(finding.severity), style.colour),
                                 paint(printable(finding.problem), Ink::Bold, style.colour));
  text += line("-->", Ink::Blue,
               modelOf(outcome) + (finding.place.empty() ? "" : ": " + finding.place));
  if (finding.fix) {
    const auto [label, action] = describeFix(finding, outcome);
    text += line(label, finding.applied ? Ink::Green : Ink::Yellow, action);
  }
  if (!finding.help.empty()) text += line("help:", Ink::Cyan, finding.help);
  return text + "\n";
}

std::string formatVerification(const Verification& verification, const Style& style) {
  const bool verified = verification.result == Verification::Result::Verified;
  if (verified && style.quiet && verification.movedValues == 0 && verification.caveats.empty())
    return "";
  const bool moved = verified && verification.movedValues > 0;
  std::string text =
      fmt::format("{} {}\n",
                  paint(fmt::format("{}{}", nameOf(verification.result), moved ? "" : ":"),
                        verified ? Ink::Green : Ink::Red, style.colour),
                  printable(verified ? describeVerified(verification) : verification.reason));
  for (const std::string& check : verification.checks) text += "  " + printable(check) + "\n";
  return text + "\n";
}

std::string formatRunner(const Outcome& outcome, const Style& style) {
  const RunnerSummary& runner = *outcome.runner;
  if (style.quiet || runner.calls == 0 || runner.nodes == 0) return "";
  const bool fixes = outcome.report.faults() > outcome.report.faultsLeft();
  return fmt::format(
      "{} {}{} right{}, each alone{}, to the rounding of {}; {} in {}\n\n",
      paint("runner:", Ink::Green, style.colour),
      runner.right < runner.nodes ? fmt::format("only {} of ", runner.right) : "",
      counted(runner.nodes, "node"), fixes ? " once fixed" : "",
      runner.sampled > 0 ? fmt::format(" ({} dynamic, at sample shapes)", runner.sampled) : "",
      runner.precision, counted(runner.models, "model"), counted(runner.calls, "call"));
}

std::string summarize(const Outcome& outcome) {
  const Report& report = outcome.report;
  const size_t faults = report.faults();
  const size_t left = report.faultsLeft();
  std::string text =
      fmt::format("{}: {}, ", modelOf(outcome), counted(report.resizeNodes, "Resize node"));
  if (faults == 0) {
    text += "no faults";
  } else if (outcome.written) {
    text += fmt::format("{} fixed, {} left", counted(faults - left, "fault"), left);
  } else {
    text += fmt::format("{} ({} fixable)", counted(faults, "fault"), faults - left);
  }
  if (const size_t notes = report.findings.size() - faults; notes > 0)
    text += ", " + counted(notes, "note");
  if (outcome.written) {
    constexpr std::array kTies{"", ", now tied to its input shape (--sizes never keeps the scales)",
                               ", now tied to its input shape (even with --sizes never)"};
    return text + "; wrote " + (outcome.output == "-" ? "standard output" : outcome.output) +
           kTies.at(static_cast<size_t>(report.tie));
  }
  if (outcome.output.empty()) return text;
  return text + (outcome.whatStoppedIt().empty() ? "; unchanged" : "; wrote nothing");
}

std::string section(const Outcome& outcome, const Style& style) {
  // That goes to standard error.
  if (!outcome.error.empty()) return "";
  std::string text;
  for (const Finding& finding : outcome.report.findings) {
    if (!style.quiet || (finding.isFault() && !outcome.hasFixed(finding)))
      text += formatFinding(finding, outcome, style);
  }
  if (outcome.runner) text += formatRunner(outcome, style);
  if (outcome.verification) text += formatVerification(*outcome.verification, style);

  for (const std::string& file : outcome.unusedDataFiles)
    text += printable(outcome.output + " no longer uses " + file) + ", which was not deleted\n";
  const bool isTied = outcome.written && outcome.report.tie != Tie::None;
  if (style.quiet && text.empty() && !isTied) return text;
  return text + paint(printable(summarize(outcome)), Ink::Bold, style.colour) + "\n";
}

std::string closing(const Tally& tally, const Style& style) {
  if (style.quiet || tally.modelCount() < 2) return "";
  std::string faults;
  for (const RuleInfo& rule : allRules()) {
    const auto index = static_cast<size_t>(rule.rule);
    if (tally.found[index] > 0)
      faults += fmt::format("{} {:<22}{:>8}{:>8}\n", rule.code, rule.name, tally.found[index],
                            tally.fixed[index]);
  }
  const auto heading = [&](const std::string& text) {
    return "\n" + paint(text, Ink::Bold, style.colour) + "\n";
  };
  std::string text =
      faults.empty()
          ? ""
          : heading(fmt::format("{:<28}{:>8}{:>8}", "Faults", "found", "fixed")) + faults;
  text += heading(fmt::format("{:<28}{:>8}", "Models", tally.modelCount()));
  for (size_t status = 0; status < kStatusCount; ++status) {
    if (tally.models[status] > 0)
      text +=
          fmt::format("{:<28}{:>8}\n", nameOf(static_cast<Status>(status)), tally.models[status]);
  }
  return text;
}

}  // namespace

const Format kTextFormat{"text", [] { return std::string(); }, section, "", closing};

std::string formatFailure(std::string_view subject, std::string_view cause, bool colour) {
  return fmt::format("{} {}{}{}\n", paint("error:", Ink::Red, colour),
                     subject == "-" ? "standard input" : printable(subject),
                     subject.empty() ? "" : ": ", printable(cause));
}

}  // namespace resize_fix
