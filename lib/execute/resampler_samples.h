#pragma once

#include "lib/execute/node_pair.h"

namespace resize_fix {

// What samplesOf() gives for a resampler: one run if its shapes are static, and otherwise two.
// Throws Error.
std::vector<NodeSample> resamplerSamplesOf(const NodePair& pair, Subject& meant);

}  // namespace resize_fix
