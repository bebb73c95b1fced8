#include "lib/report/text_report.h"

#include <fmt/format.h>

#include <algorithm>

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

std::string_view nameOf(FixKind kind) {
  if (kind == FixKind::Exact) return "exact";
  return kind == FixKind::Repair ? "repair" : "unsafe";
}

std::string formatFinding(const Finding& finding, const TextOptions& options) {
  const RuleInfo& rule = infoOf(finding.rule);
  const auto line = [&](std::string_view label, Ink ink, std::string_view text) {
    return fmt::format("  {} {}\n", paint(label, ink, options.colour), printable(text));
  };
  const std::string heading =
      fmt::format("{}[{} {}]:", nameOf(finding.severity), rule.code, rule.name);
  std::string text = fmt::format("{} {}\n", paint(heading, inkOf(finding.severity), options.colour),
                                 paint(printable(finding.problem), Ink::Bold, options.colour));
  text += line("-->", Ink::Blue,
               finding.place.empty() ? options.model : options.model + ": " + finding.place);
  if (const auto& fix = finding.fix; fix && finding.applied) {
    text +=
        line(fmt::format("{} ({}):", options.output.empty() ? "fix" : "fixed", nameOf(fix->kind)),
             Ink::Green, fix->action);
  } else if (fix) {
    text += line("not fixed (unsafe):", Ink::Yellow, "--unsafe-fixes would " + fix->action);
  }
  if (!finding.help.empty()) text += line("help:", Ink::Cyan, finding.help);
  return text + "\n";
}

std::string summarize(const Report& report, const TextOptions& options) {
  const size_t faults = report.faults();
  const size_t left = report.faultsLeft();
  std::string text =
      fmt::format("{}: {}, ", options.model, counted(report.resizeNodes, "Resize node"));
  if (faults == 0) {
    text += "no faults";
  } else if (options.output.empty()) {
    text += fmt::format("{} ({} fixable)", counted(faults, "fault"), faults - left);
  } else {
    text += fmt::format("{} fixed, {} left", counted(faults - left, "fault"), left);
  }
  if (const size_t notes = report.findings.size() - faults; notes > 0)
    text += ", " + counted(notes, "note");
  if (!options.output.empty()) text += "; wrote " + options.output;
  return paint(printable(text), Ink::Bold, options.colour) + "\n";
}

}  // namespace

std::string formatText(const Report& report, const TextOptions& options) {
  std::string text;
  for (const Finding& finding : report.findings) {
    const bool decides = finding.isFault() && (options.output.empty() || !finding.applied);
    if (decides || !options.quiet) text += formatFinding(finding, options);
  }
  return options.quiet && text.empty() ? text : text + summarize(report, options);
}

std::string formatFailure(std::string_view subject, std::string_view cause, bool colour) {
  return fmt::format("{} {}{}{}\n", paint("error:", Ink::Red, colour), printable(subject),
                     subject.empty() ? "" : ": ", printable(cause));
}

}  // namespace resize_fix
