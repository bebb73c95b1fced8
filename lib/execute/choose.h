#pragma once

#include <set>

#include "lib/execute/device.h"
#include "lib/execute/verification.h"
#include "lib/gate/context.h"

namespace resize_fix {

// What a search on a device has found.
struct Chosen {
  // The options, with a Choice added for each node that needs one.
  Request options;
  RunnerSummary summary{};
  // The faults of the nodes that could not be tried, or that are wrong however they are written.
  std::vector<Finding> faults{};
  // The nodes that the device computed correctly, by the keys of their findings.
  std::set<std::string> confirmed{};

  // Adds these results to the report of a pipeline run that used `options`.
  void addTo(Report& report, const ModelFile& original) const;
};

// Runs each Resize on the device as the options would write it and, where that fails, tries the
// other ways to write it. Each test model is cut out of a real result, so the device runs exactly
// the nodes that get written. Throws Error if the device fails even on a model without a Resize.
Chosen chooseOn(Device& device, const ModelFile& original, const Request& options,
                const VerifyOptions& limits, const Pipeline& pipeline, const Log& log);

}  // namespace resize_fix
