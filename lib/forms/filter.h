#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

// A table that repeats. With the edges of the input repeated outwards,
//   output[up * q + phase] = sum over t of phases[phase][t] * input[down * q + first + t].

struct Filter {
  int64_t up = 1;
  int64_t down = 1;
  int64_t first = 0;
  std::vector<Numbers> phases{{1}};

  // The filter that the axis applies away from its edges. Returns nothing unless the scale is a
  // fraction of small integers.
  static std::optional<Filter> of(const Resize& resize, size_t axis);
  // The filters of all axes after the first two, which the node must leave unchanged. Empty if any
  // of those axes has no filter.
  static std::vector<Filter> ofImage(const Resize& resize);

  // A filter that only enlarges by `up`. Every `down`th output of it, beginning at `start`, is an
  // output of this filter.
  [[nodiscard]] Filter enlargingFrom(int64_t start) const;

  [[nodiscard]] int64_t taps() const { return std::ssize(phases[0]); }
  [[nodiscard]] bool repeatsEachInput() const { return down == 1 && first == 0 && taps() == 1; }
};

// The input at `start` in each whole period of a dynamic axis.
inline op::Slice everyPeriod(size_t axis, int64_t start, int64_t period) {
  // Stopping short of the end leaves out a last, partial period.
  const int64_t spare = period - 1 - start;
  return {axis, start, spare > 0 ? -spare : INT32_MAX, period};
}

}  // namespace resize_fix
