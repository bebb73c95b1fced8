#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// The output of an operation that does not read the data, such as indices and weights computed from
// dimensions. The values are rounded as a runtime would round them. Returns nothing if the output
// cannot be computed.
std::optional<Constant> computeExpression(const Operation& operation,
                                          const std::vector<const Constant*>& inputs);

}  // namespace resize_fix
