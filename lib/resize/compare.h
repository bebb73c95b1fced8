#pragma once

#include <optional>
#include <string>

#include "lib/resize/resize.h"

namespace resize_fix {

// The first place where two nodes with known dimensions differ.
struct Difference {
  size_t axis;
  int64_t output;
  Table wanted;
  std::optional<Table> got;
  float fill = 0;

  // "on axis 3, outputs 0..5 should read inputs 0 0 0 1 1 2; qnn-htp reads 0 0 1 1 2 2"
  [[nodiscard]] std::string describe(std::string_view other) const;
};
std::optional<Difference> findDifference(const Resize& wanted, const Resize& got,
                                         Arithmetic gotArithmetic = Arithmetic::Exact,
                                         double tolerance = kWeightTolerance);

// A node with known dimensions, and what a backend computes in its place.
struct Miscomputation {
  Resize wanted;
  // Empty if we know that the backend's result is wrong, but not what it computes instead.
  std::optional<Resize> got{};
  Arithmetic arithmetic = Arithmetic::Exact;
};

// The largest difference between the outputs of the two nodes at any sample, as a fraction of the
// data's range. Returns nothing if their shapes differ, or if there is no sample.
std::optional<double> largestError(const Resize& wanted, const Resize& got);

// Why implementations disagree about the node, if they do.
std::optional<std::string> ambiguityOf(const Resize& resize);

}  // namespace resize_fix
