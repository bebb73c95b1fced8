#include "lib/analysis/interval.h"

#include <cmath>

namespace resize_fix {

Interval Interval::around(double stored, double halfStep) {
  // A value that is exactly half a quantization step away, as 1 is for scales up to 2, may have
  // been rounded either way.
  const double reach = std::abs(halfStep) * 1.0001 + std::abs(stored) * 2e-7;
  return {stored - reach, stored + reach};
}

std::optional<double> Interval::snapped() const {
  const double middle = (low + high) / 2;
  const double quarter = std::round(middle * 4) / 4 + 0.0;
  const bool alone = !holds(quarter - 0.25) && !holds(quarter + 0.25);
  const bool stored = std::abs(quarter - middle) <= std::abs(middle) * 2e-7;
  return holds(quarter) && (alone || stored) ? std::optional(quarter) : std::nullopt;
}

std::optional<double> Interval::fractionWith(std::initializer_list<int> denominators) const {
  for (const int denominator : denominators) {
    const double nearest = std::round((low + high) / 2 * denominator) / denominator;
    if (holds(nearest)) return nearest;
  }
  return std::nullopt;
}

std::optional<double> Interval::plainest() const {
  return fractionWith({1, 2, 4, 3, 5, 8, 10, 6});
}

double Interval::simplest(std::optional<double> favourite) const {
  if (const auto plain = plainest()) return *plain;
  if (favourite && holds(*favourite)) return *favourite;
  return fractionWith({7, 16, 20, 9, 32, 100, 1000}).value_or((low + high) / 2);
}

}  // namespace resize_fix
