#pragma once

#include <initializer_list>
#include <optional>

namespace resize_fix {

// The range in which a number lay before it was rounded.
struct Interval {
  double low;
  double high;

  static Interval around(double stored, double halfStep);
  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  // The only multiple of 1/4 inside, or the stored value if that is one itself.
  [[nodiscard]] std::optional<double> snapped() const;
  // A fraction inside the interval. The denominators are tried in the given order.
  [[nodiscard]] std::optional<double> fractionWith(std::initializer_list<int> denominators) const;
  // A fraction inside the interval with a denominator that people commonly write, up to 10.
  [[nodiscard]] std::optional<double> plainest() const;
  // The result of plainest() if there is one, or else `favourite` if it is inside, or else a
  // fraction with a less common denominator. The last resort is the middle of the interval.
  [[nodiscard]] double simplest(std::optional<double> favourite = {}) const;
};

}  // namespace resize_fix
