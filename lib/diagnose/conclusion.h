#pragma once

#include "lib/diagnose/diagnose.h"

namespace resize_fix {

// Adds the results from a device to the report of the pipeline run that used the device's choices,
// and returns the verdict. With `outranksTarget`, a model that is correct on the device is not
// faulted for problems that only the target predicts.
Verification conclude(const Diagnosis& diagnosis, const ModelFile& original, bool outranksTarget,
                      Report& report);

}  // namespace resize_fix
