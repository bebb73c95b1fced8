// --diff: what the fixes change, as a unified diff.
#include <algorithm>
#include <span>

#include "lib/report/text_parts.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

constexpr size_t kLinesOfContext = 2;

// The first line of the next hunk, in each of the two models.
struct LineNumbers {
  size_t before = 1;
  size_t after = 1;

  void pass(std::span<const ListedLine> lines) {
    for (const ListedLine& line : lines) {
      before += line.change != ListedLine::Change::Added ? 1 : 0;
      after += line.change != ListedLine::Change::Removed ? 1 : 0;
    }
  }
};

std::string hunkOf(std::span<const ListedLine> lines, LineNumbers first, bool colour) {
  LineNumbers end = first;
  end.pass(lines);
  std::string text =
      paint(fmt::format("@@ -{},{} +{},{} @@", first.before, end.before - first.before, first.after,
                        end.after - first.after),
            Ink::Cyan, colour);
  for (const ListedLine& line : lines)
    text += "\n" + paint(printable(markedText(line)),
                         line.change == ListedLine::Change::Added ? Ink::Green : Ink::Red,
                         colour && line.change != ListedLine::Change::None);
  return text + "\n";
}

std::string diffSection(const Outcome& outcome, const Style& style) {
  const std::span<const ListedLine> lines = outcome.changes;
  std::vector<std::pair<size_t, size_t>> hunks;
  for (size_t place = 0; place < lines.size(); ++place) {
    if (lines[place].change == ListedLine::Change::None) continue;
    const size_t begin = place - std::min(place, kLinesOfContext);
    if (hunks.empty() || begin > hunks.back().second) hunks.emplace_back(begin, 0);
    hunks.back().second = std::min(lines.size(), place + kLinesOfContext + 1);
  }
  if (hunks.empty()) return "";

  std::string text = fmt::format("--- {0}\n+++ {0}\n", printable(modelOf(outcome)));
  LineNumbers numbers;
  size_t passed = 0;
  for (const auto& [begin, end] : hunks) {
    numbers.pass(lines.subspan(passed, begin - passed));
    passed = begin;
    text += hunkOf(lines.subspan(begin, end - begin), numbers, style.colour);
  }
  return text;
}

}  // namespace

std::string markedText(const ListedLine& line) {
  return std::string_view(" -+").at(static_cast<size_t>(line.change)) + line.text;
}

const Format kDiffFormat{.name = "text", .section = diffSection};

}  // namespace resize_fix
