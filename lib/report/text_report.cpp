#include <fmt/format.h>

#include <algorithm>

#include "lib/report/like_findings.h"
#include "lib/report/text_parts.h"
#include "lib/report/wrap.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

std::string formatFindings(const LikeFindings& like, const Outcome& outcome, const Style& style) {
  const Finding& finding = *like.front();
  const auto line = [&](std::string_view label, Ink ink, std::string_view text) {
    return fmt::format("  {} {}\n", paint(label, ink, style.colour), printable(text));
  };
  const auto& complaints = finding.complaints;
  const std::string& problem = complaints.size() > 1 ? complaints.front().reason : finding.problem;
  std::string text =
      fmt::format("{} {}{}\n", headingOf(finding.severity, finding.rule, style.colour),
                  paint(printable(problem), Ink::Bold, style.colour),
                  finding.isInBaseline ? " (in the baseline)" : "");
  for (size_t i = 1; i < complaints.size(); ++i)
    text += line("and:", inkOf(infoOf(complaints[i].rule).severity), complaints[i].reason);
  text += line("-->", Ink::Blue,
               modelOf(outcome) + (finding.place.empty() ? "" : ": " + placesOf(like)));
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
  const auto [label, verdict] = describeVerdict(verification);
  const bool isPartial = verification.result == Verification::Result::PartlyChecked;
  std::string text = fmt::format("{} {}\n",
                                 paint(printable(label),
                                       verified    ? Ink::Green
                                       : isPartial ? Ink::Yellow
                                                   : Ink::Red,
                                       style.colour),
                                 printable(verdict));
  for (const std::string& check : verification.checks) text += "  " + printable(check) + "\n";
  return text + "\n";
}

std::string formatRunner(const Outcome& outcome, const Style& style) {
  const RunnerSummary& runner = *outcome.runner;
  if (style.quiet || runner.calls == 0 || runner.nodes == 0) return "";
  const bool fixes = outcome.report.faults() > outcome.report.faultsLeft();
  return fmt::format(
      "{} {}{} correct{}, each alone{}, to the rounding of {}; {} in {}\n\n",
      paint("runner:", Ink::Green, style.colour),
      runner.right < runner.nodes ? fmt::format("only {} of ", runner.right) : "",
      counted(runner.nodes, "node"), fixes ? " once fixed" : "",
      runner.sampled > 0 ? fmt::format(" ({} dynamic, at sample shapes)", runner.sampled) : "",
      runner.precision, counted(runner.models, "model"), counted(runner.calls, "call"));
}

std::string textSection(const Outcome& outcome, const Style& style) {
  // The error is printed to standard error instead.
  if (!outcome.error.empty()) return "";
  std::string text;
  const std::vector<const Finding*> shown = shownFindings(outcome, style);
  if (style.verbose) {
    for (const Finding* finding : shown) text += formatFindings({finding}, outcome, style);
  } else {
    for (const LikeFindings& like : groupLike(shown)) text += formatFindings(like, outcome, style);
  }
  text += formatAftermath(outcome, style);
  const bool isTied = outcome.written && outcome.report.tie != Tie::None;
  if (style.quiet && text.empty() && !isTied) return text;
  text += paint(printable(modelOf(outcome) + ": " + summarize(outcome)), Ink::Bold, style.colour);
  return wrapped(text + "\n", style.width);
}

std::string textClosing(const Tally& tally, const Digest& /*digest*/, const Style& style) {
  if (style.quiet || tally.modelCount() < 2) return "";
  std::string faults;
  for (const RuleInfo& rule : allRules()) {
    const auto index = static_cast<size_t>(rule.rule);
    if (tally.found[index] > 0)
      faults += fmt::format("{} {:<22}{:>8}{:>8}\n", rule.code, rule.name, tally.found[index],
                            tally.fixed[index]);
  }
  if (!faults.empty())
    faults = fmt::format(
        "\n{}\n{}",
        paint(fmt::format("{:<28}{:>8}{:>8}", "Faults", "found", "fixed"), Ink::Bold, style.colour),
        faults);
  return faults + formatStatuses(tally, style);
}

}  // namespace

std::string headingOf(Severity severity, Rule rule, bool colour) {
  return paint(fmt::format("{}[{} {}]:", nameOf(severity), infoOf(rule).code, infoOf(rule).name),
               inkOf(severity), colour);
}

bool isShown(const Finding& finding, const Outcome& outcome, const Style& style) {
  if (outcome.hasFixed(finding)) return !style.quiet;
  return style.quiet ? finding.isNewFault() : style.verbose || !finding.isInBaseline;
}

std::vector<const Finding*> shownFindings(const Outcome& outcome, const Style& style) {
  std::vector<const Finding*> shown;
  for (const Finding& finding : outcome.report.findings) {
    if (isShown(finding, outcome, style)) shown.push_back(&finding);
  }
  std::ranges::stable_sort(shown, std::greater(), &Finding::severity);
  return shown;
}

std::string summarize(const Outcome& outcome) {
  const Report& report = outcome.report;
  size_t faults = 0;
  size_t left = 0;
  for (const Finding& finding : report.findings) {
    if (!finding.isFault() || (finding.isInBaseline && !outcome.hasFixed(finding))) continue;
    ++faults;
    if (!finding.applied) ++left;
  }
  const size_t known = report.faults() - faults;
  std::string text = report.describeNodes() + ", ";
  if (faults == 0) {
    text += known > 0 ? "no new faults" : "no faults";
  } else if (outcome.written) {
    text += fmt::format("{} fixed, {} left", counted(faults - left, "fault"), left);
  } else {
    text += fmt::format("{} ({} fixable)", counted(faults, "fault"), faults - left);
  }
  if (known > 0) text += fmt::format(", {} in the baseline", known);
  if (const size_t notes = report.findings.size() - report.faults(); notes > 0)
    text += ", " + counted(notes, "note");
  if (outcome.written) {
    text += "; wrote " + (outcome.output == "-" ? "standard output" : outcome.output);
    if (report.tie == Tie::None) return text;
    text += ", which accepts only the input shape that it declares";
    return report.tie == Tie::Sizes ? text + ". To keep the scales, pass '--sizes=never'." : text;
  }
  if (outcome.output.empty()) return text;
  return text + (outcome.whatStoppedIt().empty() ? "; unchanged" : "; wrote nothing");
}

std::string formatAftermath(const Outcome& outcome, const Style& style) {
  std::string text;
  if (outcome.runner) text += formatRunner(outcome, style);
  if (outcome.verification) text += formatVerification(*outcome.verification, style);
  for (const std::string& file : outcome.unusedDataFiles)
    text += printable(outcome.output + " no longer uses " + file) + ", which was not deleted\n";
  return text;
}

std::string formatStatuses(const Tally& tally, const Style& style) {
  std::string text = fmt::format(
      "\n{}\n",
      paint(fmt::format("{:<28}{:>8}", "Models", tally.modelCount()), Ink::Bold, style.colour));
  for (size_t status = 0; status < kStatusCount; ++status) {
    if (tally.models[status] > 0)
      text +=
          fmt::format("{:<28}{:>8}\n", nameOf(static_cast<Status>(status)), tally.models[status]);
  }
  if (tally.inBaseline > 0)
    text += fmt::format("\n{} in the baseline\n", counted(tally.inBaseline, "fault"));
  return text;
}

const Format kTextFormat{.name = "text", .section = textSection, .closing = textClosing};

std::string formatFailure(std::string_view subject, std::string_view cause, bool colour) {
  return fmt::format("{} {}{}{}\n", paint("error:", Ink::Red, colour),
                     subject == "-" ? "standard input" : printable(subject),
                     subject.empty() ? "" : ": ", printable(cause));
}

}  // namespace resize_fix
