#pragma once

#include "lib/resampler/resampler.h"

// Resampling that has a table for each axis, as a Resize does, but is written in another way.
namespace resize_fix {

// Every resampler of the model that can run, with the single operators before the chains. Invalid
// nodes are left out. A chain with a GatherND is always examined. A chain with only Gathers is
// examined if `isSuspect` is true for one of them.
std::vector<Resampler> findResamplers(const Graph& graph,
                                      const std::function<bool(const Node&)>& isSuspect);

// A GridSample as an interpolation with tables, if its grid is constant and samples each axis
// independently.
std::optional<Resampler> asInterpolation(const Resampler& gridSample);

}  // namespace resize_fix
