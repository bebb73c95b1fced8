#pragma once

#include "lib/gate/search.h"

namespace resize_fix {

// Rewrites a node for another opset, or for an opset in which it is not valid. Any valid Resize is
// acceptable, because the targets judge it afterwards. A replacement by other operators must suit
// the targets immediately.
std::optional<Rewrite> rewriteForOpset(const Site& site, const Resize& resize, int opset);

// Returns a fix that converts the model and keeps the table of every Resize, or else the faults
// that prevent the conversion. `reason` completes "the model has opset 9, and ...". The nodes in
// `exempt` need edits of their own, in the same fix.
using Nodes = std::unordered_set<const Node*>;
Diagnostics convertOpset(const Context& context, int opset, std::string_view reason,
                         const Nodes& exempt = {});

// Like convertOpset, for a fix that has alternatives. Returns nothing if the model cannot be
// converted.
std::optional<Diagnostic> tryOpset(const Context& context, int opset, std::string_view reason,
                                   const Nodes& exempt = {});

// For a node that is not valid in its opset, adds a fix that keeps its table to the finding.
// `opsetNeeded` is the first opset that can express what the node means.
Diagnostics fitToOpset(const Site& site, const Resize& resize, Diagnostic diagnostic,
                       int opsetNeeded = 0);

}  // namespace resize_fix
