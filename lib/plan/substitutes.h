#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// Other ways to write one Step of `plan`, for targets that object to that Step. Each substitute
// starts from the Step's first input.
std::vector<Plan> substitutesFor(const Step& step, const Plan& plan, bool gatherMayBecomeSlices);

}  // namespace resize_fix
