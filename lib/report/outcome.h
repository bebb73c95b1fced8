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
  // For how many of its releases the real backend was run.
  enum class Runs : uint8_t { None, Some, All };

  // Its bare name, and the same with the version that was asked for.
  std::string target;
  std::string label;
  // For people who do not know our names: "Qualcomm NPU".
  std::string title{};
  std::optional<std::string> release{};
  Runs runs = Runs::None;
  Verdict verdict = Verdict::Right;
  // Nodes of the model as it is, each under the gravest of its faults.
  size_t refused = 0;
  size_t leftToCpu = 0;
  size_t wrong = 0;
  // Those of them that stay so, and those of these that pinning the inputs would fix.
  size_t unfixable = 0;
  size_t pinnable = 0;
  // What the fixes come to.
  size_t rewritten = 0;
  size_t replaced = 0;
  FixCost cost{};
  Tie tie = Tie::None;
  std::vector<Finding> faults{};
};

std::string_view nameOf(SurveyRow::Verdict verdict);
std::string_view nameOf(SurveyRow::Runs runs);

// A fault as a baseline has it. Like nodes share one.
struct BaselineEntry {
  // The rule's code.
  std::string rule;
  // Empty for a fault that holds everywhere.
  std::string target;
  // A Resize's signature, another node's operator, or empty for the model as a whole.
  std::string node;

  auto operator<=>(const BaselineEntry&) const = default;
};

// What a finding is known by, whatever the nodes are named: an entry for each target's complaint.
std::vector<BaselineEntry> entriesOf(const Finding& finding, const Report& report);

// "RF503 for qnn-htp on nearest, asymmetric, ..."
std::string describe(const BaselineEntry& entry);

enum class Status : uint8_t { Clean, Fixed, Faulty, Failed, Differs };
constexpr size_t kStatusCount = 5;
std::string_view nameOf(Status status);
int exitStatusOf(Status status);

// All that came of one model.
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
  // Faults were not what was asked about, so they leave the exit status at 0.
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
