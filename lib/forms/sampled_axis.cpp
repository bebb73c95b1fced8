#include "lib/forms/sampled_axis.h"

#include <cmath>

namespace resize_fix {

SampledAxis::SampledAxis(const Number& data, size_t axis, ElementType type, bool isCentred)
    : dimension_(data.length(axis)),
      count_(data.length(axis, ElementType::Int32)),
      length_(count_.as(type)) {
  if (isCentred) origin_ = std::floor((count_.known().value_or(1) - 1) / 2);
}

Number SampledAxis::reflected(const Number& x, bool alignCorners) const {
  // A zigzag between the two mirrors. It is continuous, so a Floor that is rounded the other way
  // does no harm.
  const Number span = alignCorners ? (length_ - 1).atLeast(1) : length_;
  const Number mirror = first() - (alignCorners ? 0 : 0.5);
  const Number offset = x - mirror;
  const Number phase = offset - (offset / (span * 2)).floor() * (span * 2);
  return inside((mirror + span) - (phase - span).then(op::Elementwise{"Abs"}));
}

Number SampledAxis::indexOf(const Number& position, const Number& highest) const {
  // Qualcomm's NPU fails on a Min and a Max of integers that have the same bound.
  if (highest.known() == 0) return position.as(ElementType::Int32) * 0;
  // A NaN gets through a Min or Max of floats, and its Cast may be any integer.
  // In the other order, onnx2tf may fuse the two into an activation that takes no integers.
  return (position.as(ElementType::Int32) + origin_).atMost(highest).atLeast(0);
}

AxisTap SampledAxis::tapAt(const Number& position, const Number& weight) const {
  return {position, indexOf(position, count_ - 1), weight};
}

AxisTaps SampledAxis::linearTaps(const Number& x, bool isInside) const {
  // Both taps lie inside the axis, and their weights fall to 0 for a coordinate outside it. On an
  // axis with one input, the second tap is that input again and has no weight.
  const Number step = (count_ - 1).atMost(1);
  const Number hasSecond = step.as(length_.type());
  const Number position = clamped(x, first(), last() - hasSecond).floor();
  const Number index = indexOf(position, count_ - 1 - step);
  const Number fraction = x - position;
  AxisTaps taps{{position, index, isInside ? 1 - fraction : tent(fraction)}};
  if (step.known() != 0)
    taps.push_back(
        {position + hasSecond, index + step, isInside ? fraction : tent(fraction - 1) * hasSecond});
  return taps;
}

}  // namespace resize_fix
