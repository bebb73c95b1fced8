#pragma once

#include "lib/forms/number.h"

namespace resize_fix {

// The table of one axis, as expressions of its length and of the node's scales, sizes and roi.
class ComputedTable {
 public:
  // An axis with sizes can be done in two parts, of which the run needs one: the other copies it.
  enum class Part : uint8_t { Whole, IfItShrinks, IfItGrows };
  ComputedTable(Calculator& calculator, const Resize& resize, size_t axis, Part part);

  struct Tap {
    Number inputs;
    Number weights;
  };
  [[nodiscard]] Number allInputs() const;
  // The input that each output of a nearest node picks.
  [[nodiscard]] Number picks() const;
  // Whether antialias may widen the kernel, so that its taps are many, or not known.
  [[nodiscard]] bool widens() const;
  // The two or four taps of a kernel that does not.
  [[nodiscard]] std::vector<Tap> taps() const;
  // Those of any kernel, as matrices [taps, outputs].
  [[nodiscard]] Tap allTaps() const;
  // Whether each output lies inside the input. Nothing if all do.
  [[nodiscard]] std::optional<Number> isInside() const;

 private:
  struct Fraction {
    Number up;
    Number down;
  };

  // An output's coordinate is (times * along + plus) / (2 * half).
  struct Line {
    Number times;
    Number along;
    Number plus;
    Number half;
  };
  // The input at or before an output's coordinate, how far past it that is, and whether at all.
  struct Place {
    Number base;
    Number fraction;
    Number isBetween;
  };

  [[nodiscard]] Number parameter(size_t axis) const;
  [[nodiscard]] Number roi(bool isEnd) const;
  [[nodiscard]] Number lengthOf(size_t axis) const;
  [[nodiscard]] Fraction policyScale() const;
  [[nodiscard]] Number shorterLength() const;
  [[nodiscard]] Number findOutputLength() const;
  [[nodiscard]] std::optional<Fraction> findScale() const;
  [[nodiscard]] Number floatScale() const;

  [[nodiscard]] Number alongRoi(const PlainRoi& roi) const;
  [[nodiscard]] Line line() const;
  [[nodiscard]] Number floatCoordinate() const;
  [[nodiscard]] Place place() const;
  [[nodiscard]] Number excluding(const Number& weights, const Number& inputs) const;
  [[nodiscard]] Number clamped(const Number& inputs) const;

  Calculator& calculator_;
  const Resize& resize_;
  size_t axis_;
  Part part_;

  // Set where the coordinates can be computed in integers.
  bool isExact_;
  ElementType real_;
  Number input_;
  Number output_;
  // Nothing where the scale is a float that the run decides.
  std::optional<Fraction> scale_;
  Number index_;
};

}  // namespace resize_fix
