#pragma once

#include <functional>

#include "lib/plan/plan.h"

namespace resize_fix {

// Where an axis lies while it is worked on. Most backends gather one run of elements at a time, so
// on the last axis two Transposes cost less than they save.
enum class Layout : uint8_t { AsItIs, BeforeLast, First, Last };

// Whether that is another place for the axis, and a sensible one.
bool moves(Layout layout, size_t axis, size_t rank);

// Has `addSteps` work on `data` with the axis in that place, which it is told, and moves it back.
StepId inLayout(Plan& plan, StepId data, size_t axis, Layout layout,
                const std::function<StepId(StepId data, size_t axis)>& addSteps);

}  // namespace resize_fix
