#pragma once

#include "lib/execute/tolerance.h"
#include "lib/graph/constant.h"

namespace resize_fix {

// How far a tensor is from the expected one.
struct Deviation {
  // The largest difference. It is in quantization steps if `inSteps` is set.
  double largest = 0;
  bool inSteps = false;
  // The mean of the finite differences.
  double mean = 0;
  // The number of values that differ by more than the tolerance.
  size_t exceeding = 0;
  // Set if the type or shape differs.
  std::string mismatch{};

  static Deviation between(const Constant& expected, const Constant& actual,
                           const Tolerance& tolerance);
  // "by 0.25", "by 3 steps" or "in shape: ..."
  [[nodiscard]] std::string describe() const;
};

// Converts a device's output to the type and shape of the expected one, if it differs only in its
// type, in axes of size 1 or, with `movesChannels`, in having its channels last instead of first
// (or the reverse).
Constant laidOutLike(const Constant& expected, Constant actual, bool movesChannels);

// The largest deviations of many comparisons.
class Deviations {
 public:
  void add(const Deviation& deviation);
  // "equal", or "within 1.2e-07 and 1 step"
  [[nodiscard]] std::string describe() const;
  // "1.2e-07 and 1 step"
  [[nodiscard]] std::string describeLargest() const;

 private:
  double floats_ = 0;
  double steps_ = 0;
  bool mismatch_ = false;
};

// Ends a verification at the first thing that differs.
struct Differs {
  std::string place;
  std::string reason;
  std::optional<Deviation> deviation{};
};

}  // namespace resize_fix
