#pragma once

#include "lib/diagnose/specimen.h"

namespace resize_fix {

// About `count` parts that together compute these activations, in the model's order. Each part also
// includes the operation before it, so that any two neighbours are together in some part. Values
// for which `isCut` is true stay cut.
std::vector<Part> piecesOf(Outline& outline, const Values& activations, size_t count,
                           const Outline::IsCut& isCut);

// Whether a part fails in the same way as the whole: with the same message, apart from names and
// numbers, or with an error that is not much smaller.
bool isAlike(const Symptom& part, const Symptom& whole);

// The smallest part of a failing part that is found to fail in the same way. `onRun` is called for
// the pieces that were run. Throws Error.
Part shrink(Specimen& specimen, Part part, const std::function<void(const Part&)>& onRun);

}  // namespace resize_fix
