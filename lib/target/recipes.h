#pragma once

#include "lib/target/target.h"

namespace resize_fix {

// One thing to try on a backend that we know nothing of: a form, and a guess at the backend's
// limits that steers the form to one of its variants.
struct Recipe {
  // Nothing for the best form that the guess takes.
  std::optional<Form> form;
  const Target* guess;
  // Completes "as ...", for the report.
  std::string_view name;
  // For dynamic lengths, where a matrix is a last resort, and slow to prove.
  bool mayComputeMatrix = false;
};

// Those that suit most backends, the smallest change first; and the others.
std::span<const Recipe> likelyRecipes();
std::span<const Recipe> otherRecipes();

}  // namespace resize_fix
