#pragma once

#include "lib/execute/node_pair.h"

namespace resize_fix {

// The samples on which to test a node. A static node is tested at its real shapes. A dynamic node
// gets one sample that doubles the dimensions, and the two that reveal the most wrong
// interpretations. In the model `meant`, the node is a Resize that describes what it should
// compute. Throws Error, with the reason, if there are no samples.
std::vector<NodeSample> samplesOf(const NodePair& pair, Subject& meant, const Subject& original);

}  // namespace resize_fix
