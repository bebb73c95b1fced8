#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// The plan with a Q/DQ pair between consecutive operations, and with its weights stored as
// integers. The model's own pairs stand at both ends. `plan.quantization` must be set. Throws
// EvaluationError.
Plan withQdq(const Plan& plan, const Resize& node);

}  // namespace resize_fix
