#include "lib/report/finding.h"

#include <algorithm>
#include <array>

namespace resize_fix {

std::string_view nameOf(FixKind kind) {
  if (kind == FixKind::Exact) return "exact";
  return kind == FixKind::Repair ? "repair" : "unsafe";
}

std::string_view nameOf(FixProof proof) {
  return std::array{"none", "sampled", "equal", "run"}.at(static_cast<size_t>(proof));
}

size_t Report::faults() const {
  return static_cast<size_t>(std::ranges::count_if(findings, &Finding::isFault));
}

size_t Report::faultsLeft() const {
  return static_cast<size_t>(std::ranges::count_if(
      findings, [](const Finding& finding) { return finding.isFault() && !finding.applied; }));
}

}  // namespace resize_fix
