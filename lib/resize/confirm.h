#pragma once

#include "lib/analysis/evidence.h"
#include "lib/resize/resize.h"

// Holds one interpretation of a node against the shapes around it.
namespace resize_fix {

bool contradicts(const Evidence& evidence, const Resize& reading);

// What shows the interpretation to be correct: a size for each axis that it changes.
std::optional<std::string> confirmation(const Evidence& evidence, const Resize& reading);

}  // namespace resize_fix
