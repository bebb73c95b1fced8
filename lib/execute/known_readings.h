#pragma once

#include <vector>

#include "lib/resize/reading.h"

namespace resize_fix {

struct KnownReading {
  Kernel kernel;
  // For example "Pillow's bilinear". Empty if no library is known to sample in this way.
  std::string name;
};

// The interpretations that --expect tries for this mode. Those of known libraries come first,
// starting with the simplest.
std::vector<KnownReading> knownReadings(Mode mode);

}  // namespace resize_fix
