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
  // Nothing where all that we know is that it is wrong.
  std::optional<Resize> got{};
  Arithmetic arithmetic = Arithmetic::Exact;
};

// The most that their outputs differ at any sample, as a share of the data's range. Nothing if
// their shapes differ, or there is no sample.
std::optional<double> largestError(const Resize& wanted, const Resize& got);

// Why implementations disagree about the node, if they do.
std::optional<std::string> ambiguityOf(const Resize& resize);

}  // namespace resize_fix
