#pragma once

#include "lib/gate/search.h"

// A node that the targets fail on, and for which no exact rewrite was found.
namespace resize_fix {

// What the user can do about such a node.
std::string helpFor(const Site& site, const Resize& resize);

// Adds that help to the node's finding, and also an unsafe fix if there is one.
Diagnostic leaveOrApproximate(const Site& site, const Resize& resize, Diagnostic diagnostic);

}  // namespace resize_fix
