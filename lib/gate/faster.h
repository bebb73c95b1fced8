#pragma once

#include "lib/gate/search.h"

// For a node that the targets compute correctly, but slowly.
namespace resize_fix {

// Returns the node, unless it has a fault, a target fails on it, a runner has made a choice for it,
// or its shape depends on a declared shape.
std::optional<Resize> readCorrect(const Site& site);

// An exact replacement that takes under half the node's time on every target.
std::optional<Search::Faster> findFaster(const Site& site, const Resize& resize);
bool tiesAgainstWish(const Site& site, const Search::Faster& faster);
std::string gainOf(const Search::Faster& faster);

}  // namespace resize_fix
