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
  Repair,  // the model was refused or miscomputed, and the file supports one reading
  Unsafe,  // a guess, or an approximation
};

// What the gate proved of a fix. None for one that does not pass it, such as the repair of a node
// that had no meaning.
// Run where a runner also computed it correctly.
enum class FixProof : uint8_t { None, Sampled, Equal, Run };

// Whether a fix leaves a model working at its declared input shape only: through sizes in place of
// scales, or through other constants that hold its dimensions.
enum class Tie : uint8_t { None, Sizes, Lengths };

// What a fix does to a node's numbers on purpose.
enum class Intent : uint8_t {
  Kept,
  Moved,  // the meaning is kept, but ONNX Runtime gave other values for the original
  Repaired,
  Unquantized,
  Approximated,
};

// Of other operators in a node's place.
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
  // At most so many of the node's values differ from what ONNX Runtime gave for the original.
  size_t movedValues = 0;
  Tie tie = Tie::None;
  // Only where it does not follow from the kind, the rule and the moved values.
  Intent intent = Intent::Kept;
  FixCost cost{};
  // It is the plan that the Choice for the node names.
  bool isChosen = false;
};

std::string_view nameOf(FixKind kind);
std::string_view nameOf(FixProof proof);

struct NodeName {
  std::string op;
  std::string name;
  // Of its first output, which tells apart nodes that have no name.
  std::string output;
  // The subgraphs and function that it lies in.
  std::string scope{};

  // The same before and after a repair, which may rename its operator.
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
  // These are as the repairs leave them. A dynamic dimension is -1, and an unknown rank is nothing.
  std::string type{};
  std::optional<std::vector<int64_t>> inputShape{};
  std::optional<std::vector<int64_t>> outputShape{};
  Fate fate = Fate::Kept;
  // For a resampler, its operator or "interpolation". The name is that of an interpolation's last
  // node.
  std::string kind{};

  // "nearest, asymmetric, floor, float32 [1,3,4,?] to [1,3,8,?]". Baselines store this text, since
  // it outlasts a new export where names do not.
  [[nodiscard]] std::string signature() const;
};

std::string_view nameOf(ResizeNode::Fate fate);

// In a help text, the rest after these words is a command to copy.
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
  // Its place in Report::nodes, if it is about one of those.
  std::optional<size_t> resize{};
  // One for each target that fails on the node; `problem` has them all.
  std::vector<Complaint> complaints{};
  // What the model's inputs must be for the node to fit, as `problem` or the fix says.
  std::vector<Requirement> requirements{};
  bool isInBaseline = false;

  [[nodiscard]] bool isFault() const { return severity != Severity::Note; }
  [[nodiscard]] bool isNewFault() const { return isFault() && !isInBaseline; }
};

// One fix of a Resize or a resampler that was applied. Its nodes hold no tensors, since it outlives
// the graph.
struct LoggedEdit {
  // Of the node's output, which the node or its replacement has kept.
  std::string address;
  Rule rule;
  // With its intent and tie as the editor found them.
  Fix fix;
  // The node as it read, as the fix meant it, and as it was read back. Each is nothing where the
  // node had no meaning, the fix stated none, or other operators have replaced it.
  std::optional<Resize> before{};
  std::optional<Resize> meant{};
  std::optional<Resize> written{};
  // The fix has changed the output of a node that no runtime could run.
  bool madeItRun = false;
};

struct Report {
  std::vector<Finding> findings;
  size_t resizeNodes = 0;
  // The strongest in the log.
  Tie tie = Tie::None;
  // The first `resizeNodes` are the Resize nodes, and the resamplers follow.
  std::vector<ResizeNode> nodes{};
  // In the order in which they were made.
  std::vector<LoggedEdit> edits{};

  // The place in `nodes` of the first with this name and output.
  [[nodiscard]] std::optional<size_t> placeOf(const NodeName& name) const;
  // "2 Resize nodes", or "1 Resize node and 4 other resampling nodes".
  [[nodiscard]] std::string describeNodes() const;
  [[nodiscard]] size_t faults() const;
  [[nodiscard]] size_t faultsLeft() const;
};

}  // namespace resize_fix
