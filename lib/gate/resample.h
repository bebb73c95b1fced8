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

// Completes their findings with rewrites from the gate. All at once, since one may need a newer
// opset for the model.
Diagnostics resample(const Context& context, std::vector<Resampling> nodes);

}  // namespace resize_fix
