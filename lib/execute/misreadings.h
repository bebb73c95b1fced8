#pragma once

#include "lib/resize/resize.h"

namespace resize_fix {

// What some backend computes in place of a node.
struct Misread {
  // Completes "the backend ...".
  std::string what;
  Resize resize;
  Arithmetic arithmetic = Arithmetic::Exact;
};

// For a node with known dimensions, lists what backends may compute instead. Only interpretations
// that change the output are listed, the simplest first.
std::vector<Misread> misreadingsOf(const Resize& resize);

}  // namespace resize_fix
