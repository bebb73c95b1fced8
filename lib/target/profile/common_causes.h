#pragma once

#include <set>

#include "lib/target/profile/kind.h"
#include "lib/target/profile/profile.h"

namespace resize_fix {

// A feature of Resize, or a pair of them, that was in many failed probes and in few that passed.
// Those few had something else that helped: TPU-MLIR resizes the depth only after a Conv.
struct CommonCause {
  std::vector<std::string> features;
  // The modes in which it failed more often than it passed.
  std::set<std::string> subjects;
  std::vector<const Profile::FailedProbe*> failures;

  [[nodiscard]] bool appliesTo(const NodeKind& kind) const;
};

// A probe of a Resize. `failure` is null if it passed.
struct ResizeProbe {
  NodeKind kind;
  const Profile::FailedProbe* failure = nullptr;
};

// The strongest cause comes first, and each failure counts for only one.
std::vector<CommonCause> findCommonCauses(const std::vector<ResizeProbe>& probes);

}  // namespace resize_fix
