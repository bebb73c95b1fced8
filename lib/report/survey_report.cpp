// --survey, as text.
#include <fmt/ranges.h>

#include "lib/report/format.h"
#include "lib/report/text_parts.h"
#include "lib/report/wrap.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

using Verdict = SurveyRow::Verdict;
constexpr std::array kVerdicts{Verdict::Right, Verdict::Fixable, Verdict::Unfixable};
constexpr size_t kCellWidth = 3;
constexpr size_t kNameWidth = 9;
constexpr std::string_view kLegend = R"(
refused, on CPU, wrong: how many nodes the backend refuses, leaves to the CPU, or gets wrong.
For a backend that is known from a profile, 'wrong' includes nodes of a kind that was not measured.
needs a fixed shape: the model is dynamic. Survey it again with '--input-shape'.
one shape: the fixed model would accept only the input shape that it declares.
basis: whether we ran that backend, or only read its source.
Only resampling nodes were checked. For the details, pass '--check --target NAME'.
)";

std::string inInkOf(Verdict verdict, std::string_view text, const Style& style) {
  constexpr std::array kInks{Ink::Green, Ink::Yellow, Ink::Red};
  return paint(text, kInks.at(static_cast<size_t>(verdict)), style.colour);
}

std::string countOrDot(size_t count) {
  return count > 0 ? std::to_string(count) : ".";
}

std::string tableOf(const Outcome& outcome, const Style& style) {
  if (!outcome.error.empty()) return "";
  constexpr const char* kCostHeading = "the fix";
  size_t width = std::string_view(kCostHeading).size();
  size_t nameWidth = kNameWidth;
  size_t verdictWidth = kNameWidth;
  for (const SurveyRow& row : outcome.survey) {
    width = std::max(width, describeCost(row).size());
    nameWidth = std::max(nameWidth, row.label.size());
    verdictWidth = std::max(verdictWidth, wordsFor(row).size());
  }
  constexpr const char* kLine = "{:<{}} {} {:>7} {:>6} {:>5}  {:<{}}  {}";
  std::string text = fmt::format(
      "{}: {}\n\n{}\n", printable(modelOf(outcome)), outcome.report.describeNodes(),
      paint(fmt::format(kLine, "backend", nameWidth, fmt::format("{:<{}}", "verdict", verdictWidth),
                        "refused", "on CPU", "wrong", kCostHeading, width, "basis"),
            Ink::Bold, style.colour));
  bool hasFaults = false;
  for (const SurveyRow& row : outcome.survey) {
    hasFaults |= row.verdict != Verdict::Right;
    text +=
        fmt::format(kLine, row.label, nameWidth,
                    inInkOf(row.verdict, fmt::format("{:<{}}", wordsFor(row), verdictWidth), style),
                    countOrDot(row.refused), countOrDot(row.leftToCpu), countOrDot(row.wrong),
                    describeCost(row), width, nameOf(row.runs)) +
        "\n";
  }
  if (style.quiet || !hasFaults) return text;
  return text + wrapped(kLegend, style.width);
}

size_t longestOf(const std::vector<std::string>& names) {
  size_t longest = kNameWidth;
  for (const std::string& name : names) longest = std::max(longest, name.size());
  return longest;
}

// Each name starts above its column, on one of a few lines, so that there is room for it.
std::string gridHeading(const Style& style) {
  const std::vector<std::string>& targets = style.surveyed;
  const size_t lines = longestOf(targets) / kCellWidth + 1;
  std::string text;
  for (size_t line = 0; line < std::min(lines, targets.size()); ++line) {
    std::string names;
    for (size_t column = line; column < targets.size(); column += lines) {
      names.resize(column * kCellWidth, ' ');
      names += targets[column];
    }
    text += names + "\n";
  }
  for (size_t column = 0; column < targets.size(); ++column) text += column > 0 ? "  |" : "|";
  return text + "\n";
}

std::string cellOf(Verdict verdict, const Style& style) {
  return inInkOf(verdict, std::array{".", "f", "X"}.at(static_cast<size_t>(verdict)), style);
}

std::string gridRow(const Outcome& outcome, const Style& style) {
  const size_t columns = style.surveyed.size();
  std::string text;
  for (size_t column = 0; column < columns; ++column) {
    text += outcome.error.empty() ? cellOf(outcome.survey[column].verdict, style) : "?";
    text.append(kCellWidth - 1, ' ');
  }
  return text + printable(modelOf(outcome)) + "\n";
}

std::string groupOf(size_t column, Verdict verdict) {
  return fmt::format("{} {}", column, nameOf(verdict));
}

std::vector<Remark> verdictsOf(const Outcome& outcome, const Style& /*style*/) {
  std::vector<Remark> remarks;
  remarks.reserve(outcome.survey.size());
  for (const SurveyRow& row : outcome.survey)
    remarks.push_back({groupOf(remarks.size(), row.verdict), "", std::string(nameOf(row.runs))});
  return remarks;
}

std::string totalsOf(const Tally& tally, const Digest& digest, const Style& style) {
  const std::vector<std::string>& targets = style.surveyed;
  constexpr const char* kLine = "{:<{}} {:>9} {:>9} {:>11}  {}";
  const size_t width = longestOf(targets);
  std::string text = fmt::format("\n{}\n", paint(fmt::format(kLine, "backend", width, ". correct",
                                                             "f fixable", "X unfixable", "basis"),
                                                 Ink::Bold, style.colour));
  for (size_t column = 0; column < targets.size(); ++column) {
    std::string basis;
    std::vector<size_t> counts;
    for (const Verdict verdict : kVerdicts) {
      const std::string group = groupOf(column, verdict);
      if (counts.emplace_back(digest.countOf(group)) > 0)
        basis = digest.groups.at(group).first.front().text;
    }
    text +=
        fmt::format(kLine, targets[column], width, counts[0], counts[1], counts[2], basis) + "\n";
  }
  const size_t failed = tally.models.at(static_cast<size_t>(Status::Failed));
  return fmt::format(
      "{}\n{}{}. Only resampling nodes were checked. For a table with more detail, name one "
      "model.\n",
      text, counted(tally.modelCount(), "model"),
      failed > 0 ? fmt::format(", of which {} could not be surveyed (?)", failed) : "");
}

}  // namespace

std::string_view wordFor(SurveyRow::Verdict verdict) {
  return verdict == Verdict::Right ? "correct" : nameOf(verdict);
}

std::string_view wordsFor(const SurveyRow& row) {
  return row.pinnable > 0 ? "needs a fixed shape" : wordFor(row.verdict);
}

std::string describeCost(const SurveyRow& row) {
  if (row.unfixable > 0) return fmt::format("{} not fixed", row.unfixable);
  std::vector<std::string> parts;
  if (row.rewritten > 0) parts.push_back(fmt::format("{} rewritten", row.rewritten));
  if (row.replaced > 0) parts.push_back(fmt::format("{} replaced", row.replaced));
  constexpr double kNoticeableNanoseconds = 10'000;
  if (const double added = row.cost.nanosecondsAfter - row.cost.nanosecondsBefore;
      std::abs(added) >= kNoticeableNanoseconds)
    parts.push_back(fmt::format("est. {:+.{}f} ms", added / 1e6, std::abs(added) < 1e6 ? 2 : 0));
  if (row.cost.addedBytes >= 1024)
    parts.push_back(fmt::format("+{} KiB", row.cost.addedBytes / 1024));
  if (row.tie != Tie::None && !parts.empty()) parts.emplace_back("one shape");
  return fmt::format("{}", fmt::join(parts, ", "));
}

const Format kSurveyFormat{.name = "text", .section = tableOf};
const Format kSurveyGridFormat{.name = "text",
                               .opening = gridHeading,
                               .section = gridRow,
                               .remarks = verdictsOf,
                               .kept = 1,
                               .closing = totalsOf};

}  // namespace resize_fix
