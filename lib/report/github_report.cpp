// Workflow commands, which GitHub Actions shows as annotations.
#include <fmt/format.h>

#include <filesystem>

#include "lib/report/format.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// printable() has taken care of line breaks, so no text can start a command of its own.
std::string escapedForGithub(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : printable(text))
    result += special.find(letter) == std::string_view::npos ? std::string(1, letter)
                                                             : fmt::format("%{:02X}", letter);
  return result;
}

struct Annotation {
  // Among annotations of the same level, the lowest rank is the most serious.
  int rank;
  Severity level;
  std::string title;
  std::string message;
};

std::vector<Annotation> annotationsOf(const Outcome& outcome, const Style& style) {
  std::vector<Annotation> annotations;
  for (const Finding& finding : outcome.report.findings) {
    const bool isFixed = outcome.hasFixed(finding);
    if (finding.isInBaseline && !isFixed && !style.verbose) continue;
    const Severity level = isFixed || finding.isInBaseline ? Severity::Note : finding.severity;
    const RuleInfo& rule = infoOf(finding.rule);
    // Wrong results rank before slow ones, and findings without a fix before those with one.
    const bool isMild = !finding.isFault() || finding.rule == Rule::TargetFallsBack;
    if (level != Severity::Note || !style.quiet)
      annotations.push_back({(isMild ? 3 : 1) + (finding.applied ? 1 : 0), level,
                             fmt::format("{} {}", rule.code, rule.name),
                             annotationOf(finding, outcome)});
  }
  if (const std::string cause = outcome.whatStoppedIt(); !cause.empty()) {
    annotations.push_back({0, Severity::Error, std::string(nameOf(outcome.status())), cause});
  } else if (const auto& verification = outcome.verification) {
    const bool isVerified = verification->result == Verification::Result::Verified;
    const bool isPlain = isVerified && verification->caveats.empty();
    auto [label, verdict] = describeVerdict(*verification);
    if (verification->backends.empty()) label = "verified";
    if (!isPlain || !style.quiet)
      annotations.push_back({isPlain ? 5 : 0, Severity::Note,
                             isVerified ? "verified" : "whole model", label + " " + verdict});
  }
  return annotations;
}

std::string commandOf(const Annotation& annotation, const std::string& model) {
  return fmt::format("::{} file={},title={}::{}\n",
                     annotation.level == Severity::Note ? "notice" : nameOf(annotation.level),
                     escapedForGithub(std::filesystem::path(model).generic_string(), "%:,"),
                     escapedForGithub(annotation.title, "%:,"),
                     // The log shows only the message, so the path is in there too.
                     escapedForGithub(fmt::format("{}: {}", model, annotation.message), "%"));
}

// Formats the text as code, so that Markdown does not turn it into a link, an image or an @mention.
std::string cellOf(std::string_view text) {
  std::string cell = "`";
  for (const char letter : printable(text)) {
    if (letter == '`' || letter == '|') {
      cell += fmt::format("\\x{:02x}", letter);
    } else {
      cell += letter;
    }
  }
  return cell + "`";
}

// A remark's text has the workflow command on its first line, and then the row for the summary.
std::vector<Remark> githubRemarksOn(const Outcome& outcome, const Style& style) {
  std::vector<Remark> remarks;
  for (const Annotation& each : annotationsOf(outcome, style))
    remarks.push_back(
        {fmt::format("{}{}", 2 - static_cast<int>(each.level), each.rank), "",
         fmt::format("{}| {} | {} | {} | {} |\n", commandOf(each, outcome.model),
                     nameOf(each.level), each.title, cellOf(outcome.model), cellOf(each.message))});
  return remarks;
}

struct Ranked {
  std::string commands;
  std::string summary;
};

Ranked rank(const Tally& tally, const Digest& digest, size_t mostOfALevel) {
  // GitHub drops a summary of more than 1 MiB, which other commands of the step may share.
  constexpr size_t kMostBytes = 900'000;
  Ranked ranked;
  std::map<char, size_t> counts;
  std::string rows;
  size_t omitted = 0;
  for (const auto& [key, group] : digest.groups) {
    for (const Remark& remark : group.first) {
      const size_t rowStart = remark.text.find('\n') + 1;
      if (++counts[key.front()] <= mostOfALevel) {
        ranked.commands += remark.text.substr(0, rowStart);
      } else if (rows.size() + remark.text.size() < kMostBytes) {
        rows += remark.text.substr(rowStart);
      } else {
        ++omitted;
      }
    }
  }
  ranked.summary = "### onnx-resize-fix\n\n" + counted(tally.modelCount(), "model");
  for (size_t status = 0; status < kStatusCount; ++status) {
    if (tally.models[status] > 0)
      ranked.summary +=
          fmt::format(", {} {}", tally.models[status], nameOf(static_cast<Status>(status)));
  }
  ranked.summary += ".\n\n";
  if (!rows.empty())
    ranked.summary += fmt::format(
        "The worst {} of each level are annotations. These are the rest:\n\n"
        "| Level | Rule | Model | Finding |\n|---|---|---|---|\n{}\n",
        mostOfALevel, rows);
  if (omitted > 0)
    ranked.summary +=
        fmt::format("There is no room for {} more; `--format json` has all.\n\n", omitted);
  return ranked;
}

std::string githubClosing(const Tally& tally, const Digest& digest, const Style& style) {
  constexpr size_t kShownByGithub = 10;
  const Ranked ranked = rank(tally, digest, style.writeSummary ? kShownByGithub : SIZE_MAX);
  if (style.writeSummary) style.writeSummary(ranked.summary);
  return ranked.commands;
}

}  // namespace

const Format kGithubFormat{
    .name = "github", .remarks = githubRemarksOn, .kept = SIZE_MAX, .closing = githubClosing};

}  // namespace resize_fix
