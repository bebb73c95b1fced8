#pragma once

#include "lib/gate/search.h"

namespace resize_fix {

// A node in another opset, or in one that it does not fit. Any valid Resize will do, as the targets
// judge that afterwards; what replaces it must suit them at once.
std::optional<Rewrite> rewriteForOpset(const Site& site, const Resize& resize, int opset);

// Converts the model, with every Resize's table kept, or leaves it as it is and returns false.
// `reason` completes "the model has opset 9, and ...". With `reportsObstacles`, what stands in
// the way becomes findings. The caller must then write the nodes in `exempt` anew.
bool convertOpset(Context& context, int opset, std::string_view reason, bool reportsObstacles,
                  const std::unordered_set<const Node*>& exempt = {});

}  // namespace resize_fix
