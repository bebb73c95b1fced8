#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// Whether every float that the plan computes, other than its data, stays small however large the
// dimensions are. A float that grows with a dimension loses its last digits in bfloat16 and in a
// quantizer, and overflows in float16. The answer follows from bounds, so it holds for all inputs.
bool keepsFloatsSmall(const Plan& plan);

}  // namespace resize_fix
