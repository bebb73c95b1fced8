#pragma once

#include "lib/resize/resize.h"

namespace resize_fix {

// A table that repeats. With the edges of the input repeated outwards,
//   output[up * q + phase] = sum over t of phases[phase][t] * input[down * q + first + t].
// One of `up` and `down` is 1.
struct Filter {
  int64_t up = 1;
  int64_t down = 1;
  int64_t first = 0;
  std::vector<Numbers> phases{{1}};

  // What the axis does away from its edges. Nothing unless its scale is k or 1/k.
  static std::optional<Filter> of(const Resize& resize, size_t axis);
  // Those of the axes after the first two, which must stay. Empty if one has none.
  static std::vector<Filter> ofImage(const Resize& resize);

  [[nodiscard]] int64_t taps() const { return std::ssize(phases[0]); }
  [[nodiscard]] bool repeatsEachInput() const { return down == 1 && first == 0 && taps() == 1; }
};

}  // namespace resize_fix
