#pragma once

#include "lib/driver/pipeline.h"

namespace resize_fix {

// Every pass, in the order in which they run.
std::span<const Pass> allPasses();

}  // namespace resize_fix
