#pragma once

#include "lib/gate/finding.h"
#include "lib/gate/options.h"
#include "lib/io/model_file.h"

namespace resize_fix {

// One of the plans that pass the gate for a node.
struct Alternative {
  Form form;
  // The index of the plan among the plans of `form`.
  size_t variant = 0;
  // An index into each Step's list of substitutes. Every Step that has a substitute at this index
  // is replaced by it.
  std::optional<size_t> substitute{};
};

// What to write for one node, after a run on a backend failed with what the tool writes by default.
struct Choice {
  std::optional<Verdict> verdict;
  bool tidies;
  // If this is empty, no further change is made.
  std::optional<Alternative> plan{};
  // The node is repaired, but is not adapted to the targets.
  bool leavesNode = false;
};

// The user's options for one run of the passes, and the state of the search that requests the run.
struct Request : Options {
  enum class Extent : uint8_t { Inputs, Repairs, Everything };
  Extent extent = Extent::Everything;
  // Whether a repair may replace a Resize by other operators. If not, a repair that needs other
  // operators is skipped. The remaining repairs still assume that later replacements will be made.
  bool repairsMayLower = true;
  // From the search for the expected outputs.
  Proposals proposals{};
  // From the search on a runner: whether to make changes that are only notes, and a choice for some
  // nodes, by the address of their output.
  bool hasRunner = false;
  bool tidies = true;
  // Whether a node may stay unchanged although a target is listed as failing on it, because the
  // result of the actual run takes precedence.
  bool mayLeaveNodes = false;
  std::map<std::string, Choice> choices{};
  // The result is not written and only its faults are read. So help texts, notes and most of each
  // proof are skipped, because they take longer than the fixes.
  bool onlySurveys = false;

  [[nodiscard]] bool namesBackend() const { return hasRunner || !targets.isGeneric(); }
  // Whether an earlier run changed the model for a backend, and this run names no backend. Tidying
  // the model could undo that work.
  [[nodiscard]] bool preserves(const ModelFile& model) const;
};

// The key in metadata_props under which a run names the backends that it changed the model for.
constexpr const char* kTargetKey = "onnx-resize-fix.target";

// Runs the passes on a model in memory. Throws Error.
using Pipeline = std::function<Report(ModelFile&, const Request&)>;

}  // namespace resize_fix
