#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace resize_fix {

// How a size follows from an earlier one, its root: through strides, padding and scales.
struct Derivation {
  // floor((times * x + plus) / over)
  struct Link {
    double times = 1;
    int64_t plus = 0;
    int64_t over = 1;

    auto operator<=>(const Link&) const = default;
  };
  int32_t root = 0;
  std::vector<Link> links{};

  [[nodiscard]] double at(double rootLength) const;
  // The ratio of this size to the root's size, for large sizes.
  [[nodiscard]] double slope() const;
};

// The numbers that leave `rest` when they are divided by `period`.
struct Multiples {
  int period = 1;
  int rest = 0;

  // "a multiple of 32"
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] bool areAmong(const Multiples& others) const {
    return period % others.period == 0 && rest % others.period == others.rest;
  }
};

// Two dimensions that are derived from the same root, such as a pooled dimension and that of its
// skip connection.
struct Relation {
  Derivation from;
  Derivation to;

  [[nodiscard]] double slope() const { return to.slope() / from.slope(); }
  [[nodiscard]] bool isAlwaysProportional() const { return isProportionalEvery(1, 0); }
  // The dimensions of the root at which `to` is exactly `from` times the slope, if there are any.
  [[nodiscard]] std::optional<Multiples> whereProportional() const;
  [[nodiscard]] bool isProportionalEvery(int period, int rest) const;
};

}  // namespace resize_fix
