#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// Other ways to write one step of `plan`, for targets that object to it. Each starts from the
// step's first input.
std::vector<Plan> substitutesFor(const Step& step, const Plan& plan, bool gatherMayBecomeSlices);

}  // namespace resize_fix
