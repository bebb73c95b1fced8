#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

Target backends::generic() {
  return {.name = "generic",
          .summary = "A valid model that means one thing",
          .releases = {{.version = "",
                        .basis = Basis::Run,
                        .limits = {kShrinkingCubicBetweenTransposes, kCopiedCubicBetweenTransposes},
                        .modelLimits = {ModelLimit::QdqAroundResize}}},
          .resamplerLimits = {kNoMisnamedMode},
          .oldestOpset = 1};
}

}  // namespace resize_fix
