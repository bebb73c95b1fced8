#pragma once

#include "lib/diagnose/bisect.h"

namespace resize_fix {

// Writes a new folder under the one that --save-failure names, and notes it in the failure. The
// weights and inputs are noise wherever the failure remains with that. Throws Error.
void saveFailure(Specimen& specimen, Culprit& culprit);

}  // namespace resize_fix
