#pragma once

#include <string>

#include "lib/resize/compare.h"

namespace resize_fix {

// A test pattern through a node, in a small window of its output where the backend goes wrong.
struct Pictures {
  // Each is a data: address for an <img>. The last two are empty where the backend's values are
  // not known, and all are if the node has no table to draw.
  std::string input{};
  std::string wanted{};
  std::string got{};
  std::string difference{};
  int64_t width = 0;
  int64_t height = 0;
  // In the window, as a share of the pattern's range. The difference is scaled to it.
  double largestDifference = 0;
  // "outputs 0..31 of axis 2 by 0..31 of axis 3, from [1,3,20,20] to [1,3,40,40]"
  std::string window{};
};

Pictures draw(const Miscomputation& example);

}  // namespace resize_fix
