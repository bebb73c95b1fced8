#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/report/rule.h"
#include "lib/resize/reading.h"

namespace resize_fix {

enum class FixKind : uint8_t {
  Exact,   // the same outputs
  Repair,  // the model was refused or miscomputed, and the file supports one reading
  Unsafe,  // a guess, or an approximation
};

// What the gate proved of a fix. None for one that does not pass it, such as the repair of a node
// that had no meaning.
// Run where a runner also got it right.
enum class FixProof : uint8_t { None, Sampled, Equal, Run };

// Whether a fix leaves a model working at its declared input shape only: through sizes in place of
// scales, or through other constants that hold its lengths.
enum class Tie : uint8_t { None, Sizes, Lengths };

struct Fix {
  FixKind kind;
  // A command, such as "set sizes to [1,3,8,8]", with the evidence for it.
  std::string action;
  FixProof proof = FixProof::None;
  // At most so many of the node's values differ from what ONNX Runtime gave for the original.
  size_t movedValues = 0;
  Tie tie = Tie::None;
  // How the node samples from now on, where the fix changes that.
  std::optional<Reading> reading{};
};

std::string_view nameOf(FixKind kind);
std::string_view nameOf(FixProof proof);

struct NodeName {
  std::string op;
  std::string name;
  // Of its first output, which tells apart nodes that have no name.
  std::string output;
};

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

  [[nodiscard]] bool isFault() const { return severity != Severity::Note; }
};

struct Report {
  std::vector<Finding> findings;
  size_t resizeNodes = 0;
  // The strongest among the fixes that were applied.
  Tie tie = Tie::None;

  [[nodiscard]] size_t faults() const;
  [[nodiscard]] size_t faultsLeft() const;
};

}  // namespace resize_fix
