#pragma once

#include "lib/forms/number.h"

namespace resize_fix {

// The dimensions and the scale of one axis, as expressions of the input's shape and of the node's
// scales or sizes. They are int32, because several backends have no int64, and tract treats an
// int64 as a symbolic dimension.
class ComputedSpan {
 public:
  // An axis with sizes can be resized in two parts: one for shrinking and one for enlarging. At run
  // time only one part resizes, and the other copies its input.
  enum class Part : uint8_t { Whole, IfItShrinks, IfItGrows };
  ComputedSpan(Calculator& calculator, const Resize& resize, size_t axis, Part part);

  struct Fraction {
    Number up;
    Number down;
  };

  [[nodiscard]] const Kernel& kernel() const { return resize_.kernel; }
  [[nodiscard]] const Resize& resize() const { return resize_; }
  [[nodiscard]] const Axis& axis() const { return resize_.axes[axis_]; }
  [[nodiscard]] const Number& input() const { return input_; }
  [[nodiscard]] const Number& output() const { return output_; }
  // Nothing where the scale is a float that is known only at run time. `up` is at least 1.
  [[nodiscard]] const std::optional<Fraction>& scale() const { return scale_; }
  // 0, 1, ... for each output.
  [[nodiscard]] const Number& index() const { return index_; }
  // 0, 1, ..., count - 1.
  [[nodiscard]] Number upTo(const Number& count) const;
  [[nodiscard]] Number clamped(const Number& inputs) const;

  // These are for coordinates that are computed in floating point.
  [[nodiscard]] Number floatScale() const;
  [[nodiscard]] Number roi(bool isEnd) const;

 private:
  [[nodiscard]] Number readLength(size_t axis, ElementType type = ElementType::Int32) const;
  [[nodiscard]] Number readParameter(size_t axis, ElementType type = ElementType::Int32) const;
  // These two make the run fail if the dimension is too large for exact arithmetic.
  [[nodiscard]] Number lengthOf(size_t axis) const;
  [[nodiscard]] Number size() const;
  [[nodiscard]] Fraction policyScale() const;
  [[nodiscard]] Number shorterLength() const;
  [[nodiscard]] Number findOutputLength(ElementType type) const;
  [[nodiscard]] std::optional<Fraction> findScale() const;
  [[nodiscard]] Number findZero() const;

  Calculator& calculator_;
  const Resize& resize_;
  size_t axis_;
  Part part_;

  Number input_;
  Number output_;
  std::optional<Fraction> scale_;
  // The result of an assertion. Its value is 0.
  Number zero_;
  Number index_;
};

}  // namespace resize_fix
