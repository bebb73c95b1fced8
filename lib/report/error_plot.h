#pragma once

#include "lib/execute/verification.h"

namespace resize_fix {

// An SVG element that plots the error of each piece that was run against its position in the model,
// and marks each failure with its number. It contains no text from the model.
std::string errorPlotOf(const BackendRun& run);

}  // namespace resize_fix
