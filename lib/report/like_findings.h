#pragma once

#include "lib/gate/finding.h"

namespace resize_fix {

// Findings that say the same, apart from names and numbers.
using LikeFindings = std::vector<const Finding*>;

// In the order in which each kind first occurs.
std::vector<LikeFindings> groupLike(const std::vector<const Finding*>& findings);

// "Resize 'a'", or "Resize 'a', and likewise 'b', 'c' and 4 more (7 in all)".
std::string placesOf(const LikeFindings& like);

}  // namespace resize_fix
