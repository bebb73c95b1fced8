#pragma once

#include "lib/execute/verification.h"

namespace resize_fix {

// An SVG element that shows the error of each piece that was run, along the model, and marks each
// failure with its number. It holds no text of the model's.
std::string errorPlotOf(const BackendRun& run);

}  // namespace resize_fix
