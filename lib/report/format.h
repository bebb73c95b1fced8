#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lib/report/outcome.h"

namespace resize_fix {

struct Style {
  bool colour = false;
  // Show only what decides the exit status. JSON and SARIF reports are always complete.
  bool quiet = false;
  // Show each finding separately instead of grouping similar ones, and include those in the
  // baseline.
  bool verbose = false;
  bool isBatch = false;
  // The columns of a batch's survey.
  std::vector<std::string> surveyed{};
  // If this is set, it receives the annotations that GitHub would not show, as Markdown.
  std::function<void(const std::string&)> writeSummary{};
  // The terminal's width, in columns. With 0, lines are not wrapped, so that they can be searched.
  size_t width = 0;
};

// What one model adds to the end of the report.
struct Remark {
  // Groups come in the order of this text.
  std::string group;
  std::string model;
  std::string text{};
  size_t count = 1;
};

// A batch may be too large to hold in memory, so most remarks are only counted.
struct Digest {
  struct Group {
    size_t count = 0;
    size_t remarks = 0;
    std::vector<Remark> first;
  };
  std::map<std::string, Group> groups;

  void add(Remark remark, size_t kept) {
    Group& group = groups[remark.group];
    group.count += remark.count;
    if (++group.remarks <= kept) group.first.push_back(std::move(remark));
  }
  [[nodiscard]] size_t countOf(const std::string& group) const {
    const auto found = groups.find(group);
    return found != groups.end() ? found->second.count : 0;
  }
};

// A report is written as its models finish, so that no batch is held in memory: the opening,
// each model's section with the separator between two that are not empty, and the closing.
// Each is safe for a terminal, whatever the model's names hold.
struct Format {
  std::string_view name;
  std::string (*opening)(const Style&) = [](const Style&) { return std::string(); };
  std::string (*section)(const Outcome&, const Style&) = [](const Outcome&, const Style&) {
    return std::string();
  };
  std::string_view separator{};
  std::vector<Remark> (*remarks)(const Outcome&, const Style&) = [](const Outcome&, const Style&) {
    return std::vector<Remark>();
  };
  // How many remarks of each group `closing` needs.
  size_t kept = 0;
  std::string (*closing)(const Tally&, const Digest&, const Style&) =
      [](const Tally&, const Digest&, const Style&) { return std::string(); };
};

extern const Format kTextFormat;
// Text for a long batch: the findings by rule, across the models.
extern const Format kGroupedFormat;
// Text for --survey: a table for one model, and a grid of models and targets for a batch.
extern const Format kSurveyFormat;
extern const Format kSurveyGridFormat;
// Text for --diff, from Outcome::changes.
extern const Format kDiffFormat;
extern const Format kJsonFormat;
extern const Format kSarifFormat;
// Annotations, the worst first.
extern const Format kGithubFormat;
extern const Format kHtmlFormat;

// One line for standard error.
std::string formatFailure(std::string_view subject, std::string_view cause, bool colour);
// A finding with its place, fix and help, as running text for an annotation.
std::string annotationOf(const Finding& finding, const Outcome& outcome);
// "fixed (exact):", "fix (repair):" or "not fixed (unsafe):", and what follows it.
std::pair<std::string, std::string> describeFix(const Finding& finding, const Outcome& outcome);

// The verdict's label, such as "verified on opencv 4.12.0:", and the rest of its first line.
std::pair<std::string, std::string> describeVerdict(const Verification& verification);
std::string_view toolVersion();

}  // namespace resize_fix
