#pragma once

#include <vector>

#include "lib/resize/reading.h"

namespace resize_fix {

struct KnownReading {
  Kernel kernel;
  // "Pillow's bilinear". Empty for one that no library is known for.
  std::string name;
};

// The ways to sample in this mode that --expect tries: the libraries' first, and the plainest first
// among those.
std::vector<KnownReading> knownReadings(Mode mode);

}  // namespace resize_fix
