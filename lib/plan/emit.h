#pragma once

#include "lib/graph/graph.h"
#include "lib/plan/plan.h"

namespace resize_fix {

// Whether emit() can write the step in this opset.
bool existsIn(const Step& step, int opset);

// Puts the plan in the node's place. A plan of one Resize keeps the node, with its name.
// Only the editor calls this, with a plan that has passed the gate.
void emit(const Plan& plan, Graph& graph, const Node& node);
// The same for a resampler. `node` is the node that produces the resampler's output.
void emit(const Plan& plan, Graph& graph, const Node& node, const Values& inputs);

}  // namespace resize_fix
