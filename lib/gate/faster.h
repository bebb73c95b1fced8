#pragma once

#include "lib/gate/search.h"

// For a node that the targets compute correctly, but slowly.
namespace resize_fix {

// The node, unless it has a fault, a runner has chosen for it, or its shape rests on a declaration.
std::optional<Resize> readCorrect(const Site& site);

// An exact replacement that takes under half the node's time on every target.
std::optional<Search::Faster> findFaster(const Site& site, const Resize& resize);
bool tiesAgainstWish(const Site& site, const Search::Faster& faster);
std::string gainOf(const Search::Faster& faster);

}  // namespace resize_fix
