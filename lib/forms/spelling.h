#pragma once

#include "lib/forms/form.h"

namespace resize_fix {

// One Resize that computes `wanted`, and that the problem's targets compute rightly. Of those,
// the one closest to how `wanted` is written.
std::optional<Resize> findSpelling(const Problem& problem, const Resize& wanted);

// For a node with no exact form: the accepted spelling with the same shape and the least error.
struct Approximation {
  Resize resize;
  // As a share of the range of the data.
  double error;
};
std::optional<Approximation> findApproximation(const Problem& problem);

}  // namespace resize_fix
