#pragma once

#include "lib/gate/finding.h"
#include "lib/gate/options.h"
#include "lib/io/model_file.h"

namespace resize_fix {

// One of the plans that pass the gate for a node.
struct Alternative {
  Form form;
  // Its place among those of the form.
  size_t variant = 0;
  // Each step that has a substitute at this place in its list is written as that substitute.
  std::optional<size_t> substitute{};
};

// What to write for one node, since a backend that was run failed on what is written otherwise.
struct Choice {
  std::optional<Verdict> verdict;
  bool tidies;
  // Nothing to change nothing more.
  std::optional<Alternative> plan{};
  // The node gets its repairs, and nothing for the targets.
  bool leavesNode = false;
};

// The user's options for one run of the passes, and the state of the search that asks for it.
struct Request : Options {
  enum class Extent : uint8_t { Inputs, Repairs, Everything };
  Extent extent = Extent::Everything;
  // Whether a repair may replace a Resize by other operators. If not, a repair that needs them is
  // left out. Other repairs still count on the replacements that would follow them.
  bool repairsMayLower = true;
  // From the search for the expected outputs.
  Proposals proposals{};
  // From the search on a runner: whether to make changes that are only notes, and a choice for some
  // nodes, by the address of their output.
  bool hasRunner = false;
  bool tidies = true;
  // Whether a node may be left although a target fails on it, since the run speaks for the targets.
  bool mayLeaveNodes = false;
  std::map<std::string, Choice> choices{};
  // The result is not written and only its faults are read, so help, notes and most of each proof
  // are left out. They take longer than the fixes.
  bool onlySurveys = false;

  [[nodiscard]] bool namesBackend() const { return hasRunner || !targets.isGeneric(); }
  // Whether an earlier run changed the model for a backend, and this one names none. Tidying the
  // model could undo that work.
  [[nodiscard]] bool preserves(const ModelFile& model) const;
};

// The key in metadata_props under which a run names the backends that it changed the model for.
constexpr const char* kTargetKey = "onnx-resize-fix.target";

// Runs the passes on a model in memory. Throws Error.
using Pipeline = std::function<Report(ModelFile&, const Request&)>;

}  // namespace resize_fix
