#pragma once

#include "lib/analysis/evidence.h"
#include "lib/resize/resize.h"

// Whether the shapes around a node contradict this interpretation of the node.
namespace resize_fix {

bool contradicts(const Evidence& evidence, const Resize& reading);

// Names the evidence that confirms the interpretation. Returns nothing unless the evidence has a
// matching size for each axis that the interpretation changes.
std::optional<std::string> confirmation(const Evidence& evidence, const Resize& reading);

}  // namespace resize_fix
