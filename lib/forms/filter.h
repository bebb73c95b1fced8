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

  // Nothing unless it gives the axis's table at every length that the axis can have.
  static std::optional<Filter> of(const Resize& resize, size_t axis);

  [[nodiscard]] int64_t taps() const { return std::ssize(phases[0]); }
  [[nodiscard]] bool repeatsEachInput() const { return down == 1 && first == 0 && taps() == 1; }
};

}  // namespace resize_fix
