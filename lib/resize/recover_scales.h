#pragma once

#include "lib/analysis/evidence.h"

namespace resize_fix {

// A number of which rounding has left only this much.
struct Interval {
  double low;
  double high;

  static Interval around(double stored, double halfStep);
  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  // The only multiple of 1/4 inside, or the stored value if that is one itself.
  [[nodiscard]] std::optional<double> snapped() const;
  // The fraction inside with the first of these denominators that has one.
  [[nodiscard]] std::optional<double> fractionWith(std::initializer_list<int> denominators) const;
  // One with a denominator that people write, up to 10.
  [[nodiscard]] std::optional<double> plainest() const;
  // The fraction inside with the plainest denominator, if `favourite` is not inside and plainer.
  [[nodiscard]] double simplest(std::optional<double> favourite = {}) const;
};

struct Recovered {
  Numbers values;
  // Some value is only the simplest that fits, with nothing to confirm it.
  bool guessed = false;
  std::string evidence;

  [[nodiscard]] FixKind kind() const { return guessed ? FixKind::Unsafe : FixKind::Repair; }
};

// One value for each interval. `areScales` lets recorded and neighbouring shapes decide.
Recovered recover(const Site& site, const std::vector<Interval>& intervals, bool areScales);

// What float16 or bfloat16 numbers were before they were rounded: what a shape shows, or else a
// fraction as plain as 7/10 or 1/3 that rounds to the float16. Others stay as they are.
Recovered recoverRounded(const Site& site, const Numbers& numbers, ElementType type,
                         bool areScales);

}  // namespace resize_fix
