#include "lib/target/all_targets.h"

namespace resize_fix {

std::span<const Target> allTargets() {
  static const std::vector<Target> kTargets = [] {
    std::vector<Target> targets;
#define RESIZE_FIX_ADD(function, number) \
  targets.emplace_back(backends::function()).errors.precedence = (number);
    RESIZE_FIX_TARGETS(RESIZE_FIX_ADD)
#undef RESIZE_FIX_ADD
    return targets;
  }();
  return kTargets;
}

}  // namespace resize_fix
