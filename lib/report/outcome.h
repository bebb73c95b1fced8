#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lib/execute/verification.h"
#include "lib/gate/finding.h"
#include "lib/report/listing.h"

namespace resize_fix {

// How a model would fare on one backend.
struct SurveyRow {
  enum class Verdict : uint8_t { Right, Fixable, Unfixable };
  // Whether the real backend was run for none, some or all of the target's releases.
  enum class Runs : uint8_t { None, Some, All };

  // The target's name without a version, and with the version that was asked for.
  std::string target;
  std::string label;
  // For people who do not know our names: "Qualcomm NPU".
  std::string title{};
  std::optional<std::string> release{};
  Runs runs = Runs::None;
  Verdict verdict = Verdict::Right;
  // Counts of the nodes of the unfixed model. Each node is counted under its most serious fault.
  size_t refused = 0;
  size_t leftToCpu = 0;
  size_t wrong = 0;
  // How many of those nodes cannot be fixed, and how many of these could be if the inputs were
  // pinned.
  size_t unfixable = 0;
  size_t pinnable = 0;
  // The totals of the fixes.
  size_t rewritten = 0;
  size_t replaced = 0;
  FixCost cost{};
  Tie tie = Tie::None;
  std::vector<Finding> faults{};
};

std::string_view nameOf(SurveyRow::Verdict verdict);
std::string_view nameOf(SurveyRow::Runs runs);

// A fault as a baseline records it. Similar nodes share one entry.
struct BaselineEntry {
  // The rule's code.
  std::string rule;
  // Empty for a fault that applies to every target.
  std::string target;
  // A Resize's signature, another node's operator, or empty for the model as a whole.
  std::string node;

  auto operator<=>(const BaselineEntry&) const = default;
};

// The entries that identify a finding, independent of node names: one for each target's complaint.
std::vector<BaselineEntry> entriesOf(const Finding& finding, const Report& report);

// "RF503 for qnn-htp on nearest, asymmetric, ..."
std::string describe(const BaselineEntry& entry);

enum class Status : uint8_t { Clean, Fixed, Faulty, Failed, Differs };
constexpr size_t kStatusCount = 5;
std::string_view nameOf(Status status);
int exitStatusOf(Status status);

// All the results for one model.
struct Outcome {
  std::string model;
  // Empty if it was only checked.
  std::string output{};
  bool written = false;
  Report report{};
  std::optional<Verification> verification{};
  // Why it could not be read or written.
  std::string error{};
  // Data files that the replaced output used and the new one does not. They are kept.
  std::vector<std::string> unusedDataFiles{};
  std::optional<RunnerSummary> runner{};
  std::vector<SurveyRow> survey{};
  // The user asked only for a survey, so faults leave the exit status at 0.
  bool isOnlySurveyed = false;
  // The model's entries in the baseline that it no longer has, or has less often.
  std::vector<BaselineEntry> staleEntries{};
  // From --runner, and then from --verify-on.
  std::vector<BackendRun> backendRuns{};
  // The model's lines before and after the fixes, if the job asked for them and anything changed.
  Listing changes{};

  [[nodiscard]] Status status() const;
  [[nodiscard]] int exitStatus() const;
  [[nodiscard]] bool hasFixed(const Finding& finding) const { return written && finding.applied; }
  // Why the status is Failed or Differs; otherwise empty.
  [[nodiscard]] std::string whatStoppedIt() const;
};

// The totals of a batch. Plain data, so that it can cross from one process to another.
struct Tally {
  std::array<size_t, kStatusCount> models{};
  // Faults, by rule.
  std::array<size_t, kRuleCount> found{};
  std::array<size_t, kRuleCount> fixed{};
  size_t inBaseline = 0;
  // Faulty models that were only surveyed.
  size_t excused = 0;

  static Tally of(const Outcome& outcome);
  void add(const Tally& other);
  [[nodiscard]] size_t modelCount() const;
  [[nodiscard]] int exitStatus() const;
};

}  // namespace resize_fix
