#pragma once

#include "lib/execute/tolerance.h"
#include "lib/graph/constant.h"

namespace resize_fix {

// How far a tensor is from the expected one.
struct Deviation {
  // In steps, if `inSteps`.
  double largest = 0;
  bool inSteps = false;
  // Over the finite differences.
  double mean = 0;
  // The values that are further off than the tolerance.
  size_t exceeding = 0;
  // Set if the type or shape differs.
  std::string mismatch{};

  static Deviation between(const Constant& expected, const Constant& actual,
                           const Tolerance& tolerance);
  // "by 0.25", "by 3 steps" or "in shape: ..."
  [[nodiscard]] std::string describe() const;
};

// A device's output, in the type and shape of the expected one where it differs only in its type,
// in axes of size 1 or, with `movesChannels`, in having its channels at the other end.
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
