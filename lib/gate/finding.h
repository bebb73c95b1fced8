#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/analysis/evidence.h"
#include "lib/resize/resize.h"
#include "lib/rule/rule.h"
#include "lib/target/complaint.h"

namespace resize_fix {

enum class FixKind : uint8_t {
  Exact,   // the same outputs
  Repair,  // the model was refused or miscomputed, and has only one interpretation
  Unsafe,  // a guess, or an approximation
};

// What the gate proved about a fix. None is for a fix that does not go through the gate, such as
// the repair of a node that had no meaning. Run means that a runner also computed it correctly.
enum class FixProof : uint8_t { None, Sampled, Equal, Run };

// Whether the model works only at its declared input shape after a fix, and why: sizes have
// replaced scales (Sizes), or other constants hold the input's dimensions (Lengths).
enum class Tie : uint8_t { None, Sizes, Lengths };

// How a fix deliberately changes a node's output values.
enum class Intent : uint8_t {
  Kept,
  Moved,  // the meaning is kept, but ONNX Runtime gave other values for the original
  Repaired,
  Unquantized,
  Approximated,
};

// The cost of replacing a node by other operators.
struct FixCost {
  // Estimates, on the target that is slowed most. Both are 0 unless every target was timed.
  double nanosecondsBefore = 0;
  double nanosecondsAfter = 0;
  size_t addedBytes = 0;
};

struct Fix {
  FixKind kind;
  // A command, such as "set sizes to [1,3,8,8]", with the evidence for it.
  std::string action;
  FixProof proof = FixProof::None;
  // An upper bound on how many output values differ from what ONNX Runtime gave for the original.
  size_t movedValues = 0;
  Tie tie = Tie::None;
  // Set only if the intent does not follow from the kind, the rule and `movedValues`.
  Intent intent = Intent::Kept;
  FixCost cost{};
  // The fix uses the plan that the node's Choice names.
  bool isChosen = false;
};

std::string_view nameOf(FixKind kind);
std::string_view nameOf(FixProof proof);

struct NodeName {
  std::string op;
  std::string name;
  // The name of the first output, which distinguishes nodes that have no name.
  std::string output;
  // The subgraphs and function that it lies in.
  std::string scope{};

  // The key is the same before and after a repair, even if the repair changes the operator.
  [[nodiscard]] std::string key() const { return scope + '\0' + name + '\0' + output; }
};

// A Resize, Upsample or resampler of the model, with the attributes that it came with.
struct ResizeNode {
  enum class Fate : uint8_t { Kept, Rewritten, Replaced };

  NodeName name;
  std::string place;
  std::string mode;
  // The attributes that say where it samples, such as "asymmetric, floor".
  std::string sampling;
  // The type and shapes after the repairs. A dynamic dimension is -1, and a shape of unknown rank
  // is nullopt.
  std::string type{};
  std::optional<std::vector<int64_t>> inputShape{};
  std::optional<std::vector<int64_t>> outputShape{};
  Fate fate = Fate::Kept;
  // For a resampler, its operator or "interpolation". The name is that of an interpolation's last
  // node.
  std::string kind{};

  // "nearest, asymmetric, floor, float32 [1,3,4,?] to [1,3,8,?]". Baselines store this text,
  // because it stays the same when the model is exported again, and node names do not.
  [[nodiscard]] std::string signature() const;
};

std::string_view nameOf(ResizeNode::Fate fate);

// In a help text, everything after these words is a command to copy.
constexpr std::string_view kBeforeCommand = "with your own numbers in place of the examples: ";

struct Finding {
  Rule rule;
  Severity severity;
  // Empty for the model as a whole.
  std::string place{};
  std::string problem{};
  std::optional<Fix> fix{};
  bool applied = false;
  std::string help{};
  std::optional<NodeName> node{};
  // The node's index in Report::nodes, if the finding is about one of those nodes.
  std::optional<size_t> resize{};
  // One for each target that fails on the node; `problem` has them all.
  std::vector<Complaint> complaints{};
  // What the model's inputs must be for the node to fit, as `problem` or the fix says.
  std::vector<Requirement> requirements{};
  bool isInBaseline = false;

  [[nodiscard]] bool isFault() const { return severity != Severity::Note; }
  [[nodiscard]] bool isNewFault() const { return isFault() && !isInBaseline; }
};

// One applied fix of a Resize or a resampler. Its Resize members point to no tensors, because the
// log outlives the graph.
struct LoggedEdit {
  // The address of the node's output, which the node or its replacement has kept.
  std::string address;
  Rule rule;
  // Its `intent` and `tie` are the ones that the editor determined.
  Fix fix;
  // The node before the fix, as the fix intended it, and as it was read back. They are empty,
  // respectively, if the node had no meaning, if the fix stated no intention, and if other
  // operators have replaced the node.
  std::optional<Resize> before{};
  std::optional<Resize> meant{};
  std::optional<Resize> written{};
  // The fix has changed the output of a node that no runtime could run.
  bool madeItRun = false;
};

struct Report {
  std::vector<Finding> findings;
  size_t resizeNodes = 0;
  // The most restrictive Tie of any edit in the log.
  Tie tie = Tie::None;
  // The first `resizeNodes` are the Resize nodes, and the resamplers follow.
  std::vector<ResizeNode> nodes{};
  // In the order in which they were made.
  std::vector<LoggedEdit> edits{};

  // The index in `nodes` of the first node with this name and output.
  [[nodiscard]] std::optional<size_t> placeOf(const NodeName& name) const;
  // "2 Resize nodes", or "1 Resize node and 4 other resampling nodes".
  [[nodiscard]] std::string describeNodes() const;
  [[nodiscard]] size_t faults() const;
  [[nodiscard]] size_t faultsLeft() const;
};

}  // namespace resize_fix
