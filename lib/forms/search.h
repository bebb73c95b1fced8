#pragma once

#include "lib/forms/form.h"

namespace resize_fix {

// The first of the targets' forms that computes the node's table.
MaybeRewrite findRewrite(const Problem& problem, const RuleSelection& rules);

void applyRewrite(Graph& graph, const Node& node, const Problem& problem, const Rewrite& rewrite);

}  // namespace resize_fix
