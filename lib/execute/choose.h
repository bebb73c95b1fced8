#pragma once

#include <set>

#include "lib/execute/device.h"
#include "lib/execute/verification.h"
#include "lib/gate/context.h"

namespace resize_fix {

// What a search on a device has found.
struct Chosen {
  // With a choice for each node that needs one.
  Request options;
  RunnerSummary summary{};
  // For the nodes that are correct in no way, or could not be tried.
  std::vector<Finding> faults{};
  // The nodes that it ran rightly, as findings name them.
  std::set<std::string> confirmed{};

  // Adds all that to the report of a run with these options.
  void addTo(Report& report, const ModelFile& original) const;
};

// Has the device run each Resize as the options would write it and, where that fails, the other
// ways to write it. What is run is cut out of a real result, so it is the very thing that gets
// written. Throws Error if the device fails without a Resize.
Chosen chooseOn(Device& device, const ModelFile& original, const Request& options,
                const VerifyOptions& limits, const Pipeline& pipeline, const Log& log);

}  // namespace resize_fix
