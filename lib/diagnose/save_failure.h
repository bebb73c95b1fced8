#pragma once

#include "lib/diagnose/bisect.h"

namespace resize_fix {

// Writes a new folder under the one that --save-failure names, and records its path in the failure.
// The weights and inputs are replaced with noise if the failure still occurs with it. Throws Error.
void saveFailure(Specimen& specimen, Culprit& culprit);

}  // namespace resize_fix
