#pragma once

#include "lib/report/outcome.h"

namespace resize_fix {

// HTML with a card for each way in which a backend miscomputes a node, drawn on a test pattern.
std::string picturesOf(const Outcome& outcome);

}  // namespace resize_fix
