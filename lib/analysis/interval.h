#pragma once

#include <initializer_list>
#include <optional>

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

}  // namespace resize_fix
