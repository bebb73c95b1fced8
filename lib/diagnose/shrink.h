#pragma once

#include "lib/diagnose/specimen.h"

namespace resize_fix {

// About `count` parts that together compute these activations, in the model's order. Each also has
// the step before it, so that no two neighbours are parted. Values that `isCut` names stay cut.
std::vector<Part> piecesOf(Outline& outline, const Values& activations, size_t count,
                           const Outline::IsCut& isCut);

// Whether a part fails as the whole does: with the same message, but for names and numbers, or with
// an error that is not far smaller.
bool isAlike(const Symptom& part, const Symptom& whole);

// The smallest part of a failing part that is found to fail in the same way. `onRun` hears of the
// pieces that were run. Throws Error.
Part shrink(Specimen& specimen, Part part, const std::function<void(const Part&)>& onRun);

}  // namespace resize_fix
