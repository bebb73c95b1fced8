#pragma once

#include <functional>

#include "lib/plan/plan.h"

namespace resize_fix {

// The position that an axis is transposed to while it is resized. Most backends gather one
// contiguous run of elements at a time, so for the last axis two Transposes cost less than they
// save.
enum class Layout : uint8_t { AsItIs, BeforeLast, First, Last };

// Whether the layout moves the axis to a different and useful position.
bool moves(Layout layout, size_t axis, size_t rank);

// Moves the axis of `data` to the position that `layout` names, calls `addSteps` with the new
// position, and moves the axis back.
StepId inLayout(Plan& plan, StepId data, size_t axis, Layout layout,
                const std::function<StepId(StepId data, size_t axis)>& addSteps);

}  // namespace resize_fix
