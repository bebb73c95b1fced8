#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/report/rule.h"

namespace resize_fix {

enum class FixKind : uint8_t {
  Exact,   // the same outputs
  Repair,  // the model was refused or miscomputed, and the file supports one reading
  Unsafe,  // a guess, or an approximation
};

struct Fix {
  FixKind kind;
  // A command, such as "set sizes to [1,3,8,8]", with the evidence for it.
  std::string action;
};

std::string_view nameOf(FixKind kind);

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

  [[nodiscard]] size_t faults() const;
  [[nodiscard]] size_t faultsLeft() const;
};

}  // namespace resize_fix
