#pragma once

#include "lib/diagnose/diagnose.h"

namespace resize_fix {

// Adds what a device has shown to the report of a run with its choices, and returns the verdict.
// With `outranksTarget`, a model that is correct there has no fault for being unlike the target.
Verification conclude(const Diagnosis& diagnosis, const ModelFile& original, bool outranksTarget,
                      Report& report);

}  // namespace resize_fix
