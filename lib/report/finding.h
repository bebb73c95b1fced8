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

struct Finding {
  Rule rule;
  Severity severity;
  // Empty for the model as a whole.
  std::string place{};
  std::string problem{};
  std::optional<Fix> fix{};
  bool applied = false;
  std::string help{};

  [[nodiscard]] bool isFault() const { return severity != Severity::Note; }
};

struct Report {
  std::vector<Finding> findings;
  size_t resizeNodes = 0;

  [[nodiscard]] size_t faults() const;
  [[nodiscard]] size_t faultsLeft() const;
};

}  // namespace resize_fix
