#pragma once

#include "lib/gate/finding.h"
#include "lib/target/target_set.h"

namespace resize_fix {

size_t bytesOfWeights(const Plan& plan);
FixCost costOf(const Plan& plan, const Resize& node, const TargetSet& targets);

// What a user should know about a correct plan: that it is much slower than a Resize, adds large
// weights, or spreads an infinity to other outputs. Each clause starts with "; ".
std::string drawbacksOf(const Plan& plan, const Resize& node, const TargetSet& targets);
std::string drawbacksOf(const Plan& plan, const Resampler& node, const TargetSet& targets);

}  // namespace resize_fix
