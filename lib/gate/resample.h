#pragma once

#include "lib/gate/context.h"

namespace resize_fix {

// A node that is to sample in another way, and the finding that says why.
struct Resampling {
  Site site;
  Resize resize;
  Reading reading;
  Flag flag;
  FixKind kind;
};

// Rewrites them through the gate. All at once, since one may need a newer opset for the model.
// Returns those that it left as they were.
std::unordered_set<const Node*> resample(Context& context, std::vector<Resampling> nodes);

// "sample as linear, half_pixel, scales [1,1,2,2]"
std::string describeResampling(const Resize& resize, const Reading& reading);

}  // namespace resize_fix
