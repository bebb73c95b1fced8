#pragma once

#include "lib/gate/context.h"

namespace resize_fix {

#define ON_RESIZE(stage, name) Diagnostics name(const Site& site);
#define ON_MODEL(stage, name) Diagnostics name(const Context& context);
#include "passes/list.h"

}  // namespace resize_fix
