#pragma once

#include "lib/resize/resize.h"

namespace resize_fix {

// Computes the output of a static node from its sampling tables, in double. Returns nothing if the
// node has no tables.
std::optional<Constant> applyTables(const Resize& resize, Constant data,
                                    Arithmetic arithmetic = Arithmetic::Exact);

}  // namespace resize_fix
