#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// The output of a step that reads no data, only numbers: indices and weights that follow from
// dimensions. Rounded as a runtime would round them. Nothing if it cannot be computed.
std::optional<Constant> computeExpression(const Operation& operation,
                                          const std::vector<const Constant*>& inputs);

}  // namespace resize_fix
