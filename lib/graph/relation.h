#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace resize_fix {

// How a length follows from an earlier one, its root: through strides, padding and scales.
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
  // The length over the root's, for long ones.
  [[nodiscard]] double slope() const;
};

// Two lengths that have one root, such as a pooled length and its skip connection's.
struct Relation {
  Derivation from;
  Derivation to;

  [[nodiscard]] double slope() const { return to.slope() / from.slope(); }
  [[nodiscard]] bool isAlwaysProportional() const { return isProportionalEvery(1, 0); }
  // The lengths of the root at which `to` is exactly `from` times the slope: "a multiple of 32".
  // Empty if there are none.
  [[nodiscard]] std::string whereProportional() const;
  [[nodiscard]] bool isProportionalEvery(int period, int rest) const;
};

}  // namespace resize_fix
