#pragma once

#include "lib/forms/computed_table.h"
#include "lib/forms/forms.h"

// Code shared by the replacements whose tables the graph computes at run time.
namespace resize_fix {

// Adds the operations that interpolate or copy along one axis of `data`.
using ComputedSteps =
    std::function<StepId(Plan&, StepId data, size_t axis, const ComputedTable& table)>;

// A plan that works through the node's axes, and then fills what lies outside a crop.
Variants computedAxisByAxis(const Problem& problem, const ComputedSteps& addSteps,
                            const std::string& action);

}  // namespace resize_fix
