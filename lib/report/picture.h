#pragma once

#include <string>

#include "lib/resize/compare.h"

namespace resize_fix {

// Pictures of a test pattern resized by a node. They show a small window of the output in which the
// backend is wrong.
struct Pictures {
  // Each is a data: URL for an <img>. The last two are empty if the backend's values are not known,
  // and all are empty if the node has no table to draw.
  std::string input{};
  std::string wanted{};
  std::string got{};
  std::string difference{};
  int64_t width = 0;
  int64_t height = 0;
  // The largest difference in the window, as a fraction of the pattern's range. The `difference`
  // picture is scaled to it.
  double largestDifference = 0;
  // "outputs 0..31 of axis 2 by 0..31 of axis 3, from [1,3,20,20] to [1,3,40,40]"
  std::string window{};
};

Pictures draw(const Miscomputation& example);

}  // namespace resize_fix
