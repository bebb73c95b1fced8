#pragma once

#include <fmt/format.h>

#include "lib/report/format.h"

// What the reports for people share.
namespace resize_fix {

enum class Ink : uint8_t { Bold = 1, Red = 31, Green = 32, Yellow = 33, Blue = 34, Cyan = 36 };

inline std::string paint(std::string_view text, Ink ink, bool colour) {
  return colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(ink), text)
                : std::string(text);
}

inline Ink inkOf(Severity severity) {
  if (severity == Severity::Note) return Ink::Cyan;
  return severity == Severity::Warning ? Ink::Yellow : Ink::Red;
}

inline std::string modelOf(const Outcome& outcome) {
  return outcome.model == "-" ? "standard input" : outcome.model;
}

// "error[RF201 quantized-scales]:"
std::string headingOf(Severity severity, Rule rule, bool colour);
bool isShown(const Finding& finding, const Outcome& outcome, const Style& style);
// Errors come first, then warnings, then notes.
std::vector<const Finding*> shownFindings(const Outcome& outcome, const Style& style);
// "2 Resize nodes, 1 fault fixed, 0 left; wrote fixed.onnx"
std::string summarize(const Outcome& outcome);
// What a run showed, and the files that are no longer used.
std::string formatAftermath(const Outcome& outcome, const Style& style);
// How many models have each status.
std::string formatStatuses(const Tally& tally, const Style& style);
// The line with its diff marker in front: "-", "+" or a space.
std::string markedText(const ListedLine& line);
// As nameOf, but for people: the JSON report's "right" is "correct".
std::string_view wordFor(SurveyRow::Verdict verdict);
// The verdict, or that pinning the inputs would help.
std::string_view wordsFor(const SurveyRow& row);
// "2 replaced, est. +0.25 ms, +12 KiB", or what stays unfixed.
std::string describeCost(const SurveyRow& row);

}  // namespace resize_fix
