#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lib/report/finding.h"

namespace resize_fix {

struct Verification {
  enum class Result : uint8_t { Verified, Differs, CouldNotCheck };

  Result result = Result::Verified;
  // Empty if verified.
  std::string reason{};
  // The first node or output that differs, and by how much where that is a number.
  std::string place{};
  std::optional<double> difference{};
  bool inSteps = false;
  // What was compared with what.
  std::vector<std::string> checks{};
  std::string runtimeVersion{};
  // Those that differ from what ONNX Runtime gave for the original nodes, as findings foretold.
  size_t movedValues = 0;
  // What the verdict's first line must add, such as that only the nodes agree.
  std::vector<std::string> caveats{};
  // What there was no time for.
  std::vector<std::string> unchecked{};
};

// "verified", "differs" or "could not check".
std::string_view nameOf(Verification::Result result);

// What --runner ran.
struct RunnerSummary {
  // The nodes to try, those that it gets right as they are written, and those of them that were
  // only sampled.
  size_t nodes = 0;
  size_t right = 0;
  size_t sampled = 0;
  size_t models = 0;
  size_t calls = 0;
  // The type that it seems to compute floats in, which sets the tolerance.
  std::string precision{};
};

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

  [[nodiscard]] Status status() const;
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

  static Tally of(const Outcome& outcome);
  void add(const Tally& other);
  [[nodiscard]] size_t modelCount() const;
  [[nodiscard]] int exitStatus() const;
};

}  // namespace resize_fix
