#pragma once

#include "lib/gate/context.h"

// The --input-shape and --input-value options that help suggests. Their numbers are examples.
namespace resize_fix {

// Those that make every input static; empty if all are.
std::string inputShapeOptions(const Graph& graph, const Options& options);

// Whether the targets take the node, or a rewrite of it.
bool isSolvable(const Site& site);

// The user's command, with the fewest pins that were seen to make the node solvable. Empty if no
// pin does.
std::string commandWithPins(const Site& site);

}  // namespace resize_fix
