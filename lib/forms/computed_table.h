#pragma once

#include "lib/forms/computed_span.h"

namespace resize_fix {

// The indices and weights of one axis, as the graph computes them.
class ComputedTable {
 public:
  ComputedTable(Calculator& calculator, const Resize& resize, size_t axis, ComputedSpan::Part part);

  struct Tap {
    Number inputs;
    Number weights;
  };
  // An output is the further of its two neighbours, plus each other tap's weight times that tap's
  // difference from it. The weights then add up to 1 however they are rounded.
  struct Taps {
    Number further;
    // Its weight is about 1/2 or more, so that the reciprocal is small too.
    Tap nearer;
    std::vector<Tap> outer;
  };

  [[nodiscard]] Number allInputs() const { return span_.upTo(span_.input()); }
  // The input that each output of a nearest node copies.
  [[nodiscard]] Number picks() const;
  // Whether antialias may widen the kernel, so that its taps are many, or not known.
  [[nodiscard]] bool widens() const { return widens_; }
  // The two or four taps of a kernel that does not, without exclude_outside.
  [[nodiscard]] Taps taps() const;
  // Those of any kernel, as matrices [taps, outputs]. The weights do not add up to 1.
  [[nodiscard]] Tap allTaps() const;
  // Whether each output lies inside the input. Nothing if all do.
  [[nodiscard]] std::optional<Number> isInside() const;

 private:
  // The input at or before an output's coordinate, how far past it that is, and whether at all.
  struct Place {
    Number base;
    Number fraction;
    Number isBetween;
    // Whether the next input is the nearer one, and how far away the nearer one is.
    Number takesNext;
    Number away;
  };
  // How far each tap is from the base. Its distance from the coordinate, in units of the widened
  // kernel, is in two parts: up to 1, and from 1 to 2.
  struct Window {
    Number offsets;
    Number inner;
    Number outer;
  };

  [[nodiscard]] bool mayLeaveInput() const;
  [[nodiscard]] Place place() const;
  [[nodiscard]] double support() const { return span_.kernel().mode == Mode::Linear ? 1 : 2; }
  [[nodiscard]] Number offsetsUpTo(const Number& reach) const;
  [[nodiscard]] Window exactWindow() const;
  [[nodiscard]] Window floatWindow(const Number& fraction) const;

  ComputedSpan span_;
  // Set where the coordinates can be computed in integers.
  bool isExact_;
  bool widens_;
  ElementType real_;
};

}  // namespace resize_fix
