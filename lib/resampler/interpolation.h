#pragma once

#include "lib/resampler/resampler.h"

// Resampling that has a table for each axis, as a Resize does, but is written in another way.
namespace resize_fix {

// Every resampler of the model that can run, with the operators first. Nodes that are not valid are
// left out. A chain with a GatherND is always looked at, and one with only Gathers if `isSuspect`
// holds for one of those.
std::vector<Resampler> findResamplers(const Graph& graph,
                                      const std::function<bool(const Node&)>& isSuspect);

// The interpolation that a GridSample is, if its grid is stored and samples each axis by itself.
std::optional<Resampler> asInterpolation(const Resampler& gridSample);

}  // namespace resize_fix
