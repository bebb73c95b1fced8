#pragma once

#include "lib/gate/search.h"

// A node that the targets fail on, and for which no exact rewrite was found.
namespace resize_fix {

// What the user can do about it.
std::string helpFor(const Site& site, const Resize& resize);

// Completes its finding with that help and, where there is one, with an unsafe fix.
Diagnostic leaveOrApproximate(const Site& site, const Resize& resize, Diagnostic diagnostic);

}  // namespace resize_fix
