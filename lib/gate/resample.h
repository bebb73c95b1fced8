#pragma once

#include "lib/gate/context.h"

namespace resize_fix {

// A node that is to sample in another way, and the finding that says why.
struct Resampling {
  Site site;
  Resize resize;
  Reading reading;
  Diagnostic diagnostic;
  FixKind kind;
};

// Adds rewrites from the gate to the findings of these nodes. They are handled together, because
// one of them may need a newer opset for the whole model.
Diagnostics resample(const Context& context, std::vector<Resampling> nodes);

}  // namespace resize_fix
