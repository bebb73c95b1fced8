#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lib/resize/resize.h"

namespace resize_fix {

// Calls `visit` with the node at its own lengths if those are known, and otherwise at a spread of
// lengths, until it returns false. `index` names the sample, for sampleOf.
void forEachSample(const Resize& resize,
                   const std::function<bool(const Resize& sample, size_t index)>& visit);
Resize sampleOf(const Resize& resize, size_t index);

// The first place where two nodes with known lengths differ.
struct Difference {
  size_t axis;
  int64_t output;
  Table wanted;
  std::optional<Table> got;

  // "on axis 3, outputs 0..5 should read inputs 0 0 0 1 1 2; qnn-htp reads 0 0 1 1 2 2"
  [[nodiscard]] std::string describe(std::string_view other) const;
};
std::optional<Difference> findDifference(const Resize& wanted, const Resize& got,
                                         Arithmetic gotArithmetic = Arithmetic::Exact,
                                         double tolerance = kWeightTolerance);

// Whether the two compute the same, for every length that they can be given.
bool computeTheSame(const Resize& first, const Resize& second);
// The same, and float32 rounding treats them alike too, so that no runtime's numbers move.
bool runTheSame(const Resize& first, const Resize& second);

// The most that their outputs differ, as a share of the data's range. Nothing if their shapes do.
std::optional<double> largestError(const Resize& wanted, const Resize& got);

// Why implementations disagree about the node, if they do.
std::optional<std::string> ambiguityOf(const Resize& resize);

}  // namespace resize_fix
