#pragma once

#include "lib/forms/tensors.h"

namespace resize_fix {

// One input that each output reads along one axis.
struct AxisTap {
  // Whole numbers in floating point, counted from the axis's origin.
  Number position;
  // In int32, counted from 0. It lies within the axis whatever the coordinate is, even NaN.
  Number index;
  Number weight;
};
using AxisTaps = std::vector<AxisTap>;

// One axis of a tensor that is read at coordinates which the graph computes. Coordinates are in
// pixels, and are counted from an origin.
class SampledAxis {
 public:
  // With `isCentred`, the origin is in the middle of a static axis, which gives a low-precision
  // float one more bit for the fraction. Otherwise the origin is the first input.
  SampledAxis(const Number& data, size_t axis, ElementType type, bool isCentred);

  // The number of inputs, in floating point and in int32.
  [[nodiscard]] const Number& length() const { return length_; }
  [[nodiscard]] const Number& count() const { return count_; }
  // The coordinates of the first input and of the last.
  [[nodiscard]] Number first() const { return length_.like(-origin_); }
  [[nodiscard]] Number last() const { return length_ - (1 + origin_); }
  // The coordinates of all inputs, as a list.
  [[nodiscard]] Number positions() const {
    return positionsBelow(dimension_, length_.type()) - origin_;
  }

  [[nodiscard]] Number inside(const Number& x) const { return clamped(x, first(), last()); }
  // What a GridSample reads for a coordinate with reflection.
  [[nodiscard]] Number reflected(const Number& x, bool alignCorners) const;

  // For a whole number that lies inside the axis.
  [[nodiscard]] AxisTap tapAt(const Number& position, const Number& weight) const;
  // The two taps of a linear interpolation. Unless `isInside`, the axis is padded with zeros.
  [[nodiscard]] AxisTaps linearTaps(const Number& x, bool isInside) const;

 private:
  [[nodiscard]] Number indexOf(const Number& position, const Number& highest) const;

  // In int64, as Shape gives it. Only with that type does tract know the size of a Range that ends
  // at this dimension.
  Number dimension_;
  Number count_;
  Number length_;
  double origin_ = 0;
};

}  // namespace resize_fix
