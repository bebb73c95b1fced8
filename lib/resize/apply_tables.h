#pragma once

#include "lib/resize/resize.h"

namespace resize_fix {

// What a static node computes by its sampling tables, in double. Nothing if it has none.
std::optional<Constant> applyTables(const Resize& resize, Constant data,
                                    Arithmetic arithmetic = Arithmetic::Exact);

}  // namespace resize_fix
