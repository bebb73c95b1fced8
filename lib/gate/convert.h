#pragma once

#include "lib/gate/search.h"

namespace resize_fix {

// A node in another opset, or in one that it does not fit. Any valid Resize will do, as the targets
// judge that afterwards; what replaces it must suit them at once.
std::optional<Rewrite> rewriteForOpset(const Site& site, const Resize& resize, int opset);

// A fix that converts the model, with every Resize's table kept, or else the faults that stand in
// its way. `reason` completes "the model has opset 9, and ...". The nodes in `exempt` need edits of
// their own, in the same fix.
using Nodes = std::unordered_set<const Node*>;
Diagnostics convertOpset(const Context& context, int opset, std::string_view reason,
                         const Nodes& exempt = {});

// The same for a fix that has other options: nothing if the model cannot be converted.
std::optional<Diagnostic> tryOpset(const Context& context, int opset, std::string_view reason,
                                   const Nodes& exempt = {});

// Completes the finding of a node that does not fit its opset with a fix that keeps its table.
// `opsetNeeded` is the first opset that could say what the node means.
Diagnostics fitToOpset(const Site& site, const Resize& resize, Diagnostic diagnostic,
                       int opsetNeeded = 0);

}  // namespace resize_fix
