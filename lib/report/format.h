#pragma once

#include <string>

#include "lib/report/outcome.h"

namespace resize_fix {

struct Style {
  bool colour = false;
  // Only what decides the exit status. JSON and SARIF are always whole.
  bool quiet = false;
  // Each finding by itself, where like ones would be one entry; those in the baseline too.
  bool verbose = false;
  bool isBatch = false;
};

// A report is written as its models finish, so that no batch is held in memory: the opening,
// each model's section with the separator between two that are not empty, and the closing.
// Each is safe for a terminal, whatever the model's names hold.
struct Format {
  std::string_view name;
  std::string (*opening)();
  std::string (*section)(const Outcome&, const Style&);
  std::string_view separator;
  std::string (*closing)(const Tally&, const Style&);
};

extern const Format kTextFormat;
extern const Format kJsonFormat;
extern const Format kSarifFormat;
extern const Format kGithubFormat;
extern const Format kHtmlFormat;

// One line for standard error.
std::string formatFailure(std::string_view subject, std::string_view cause, bool colour);
// A finding with its place, fix and help, as running text for an annotation.
std::string annotationOf(const Finding& finding, const Outcome& outcome);
// "fixed (exact):", "fix (repair):" or "not fixed (unsafe):", and what follows it.
std::pair<std::string, std::string> describeFix(const Finding& finding, const Outcome& outcome);

// What follows "verified": against what, and how many values differ from ONNX Runtime.
std::string describeVerified(const Verification& verification);
std::string_view toolVersion();

}  // namespace resize_fix
