#include "lib/graph/relation.h"

#include <fmt/format.h>

#include <cmath>

namespace resize_fix {

constexpr int kLongestPeriod = 1024;

double Derivation::at(double rootLength) const {
  // In float32, 10 x 0.7f is 7.
  constexpr double kNudge = 1 + 0x1p-24;
  for (const auto& [times, plus, over] : links) {
    const double product = rootLength * times * (times == std::floor(times) ? 1 : kNudge);
    rootLength = std::floor((product + static_cast<double>(plus)) / static_cast<double>(over));
  }
  return rootLength;
}

double Derivation::slope() const {
  double slope = 1;
  for (const Link& link : links) slope *= link.times / static_cast<double>(link.over);
  return slope;
}

bool Relation::isProportionalEvery(int period, int rest) const {
  // Start at large dimensions, because padding distorts the ratio at small ones.
  constexpr int kFirstRepeat = 16;
  for (int repeat = kFirstRepeat; repeat < kFirstRepeat + kLongestPeriod; ++repeat) {
    const double root = period * repeat + rest;
    if (!(std::abs(to.at(root) - from.at(root) * slope()) < 1e-6 * to.at(root))) return false;
  }
  return true;
}

std::optional<Multiples> Relation::whereProportional() const {
  for (int period = 1; period <= kLongestPeriod; ++period) {
    if (isProportionalEvery(period, 0)) return Multiples{period, 0};
  }
  // Networks whose convolutions do not pad want dimensions such as 572.
  for (int period = 2; period <= kLongestPeriod; period *= 2) {
    for (int rest = 1; rest < period; ++rest) {
      if (isProportionalEvery(period, rest)) return Multiples{period, rest};
    }
  }
  return std::nullopt;
}

std::string Multiples::describe() const {
  if (period == 1) return "any size";
  return fmt::format("{}a multiple of {}", rest > 0 ? fmt::format("{} more than ", rest) : "",
                     period);
}

}  // namespace resize_fix
