#pragma once

#include "lib/execute/node_pair.h"

namespace resize_fix {

// The runs to try a node at: its real shapes or, if it is dynamic, one that doubles the dimensions
// and two that show the most misreadings. In `meant`, the node is a Resize that says what it should
// compute. Throws Error, which says why there are none.
std::vector<NodeSample> samplesOf(const NodePair& pair, Subject& meant, const Subject& original);

}  // namespace resize_fix
