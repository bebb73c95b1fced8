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
  // An output is computed as the further of its two neighbouring inputs plus, for each other tap,
  // weight * (tap - further). The weights then add up to 1 however they are rounded.
  struct Taps {
    Number further;
    // Its weight is about 1/2 or more, so that the reciprocal is small too.
    Tap nearer;
    std::vector<Tap> outer;
  };

  [[nodiscard]] Number allInputs() const { return span_.upTo(span_.input()); }
  // The input that each output of a nearest node copies.
  [[nodiscard]] Number picks() const;
  // Whether antialias may widen the kernel, so that the number of taps is large or unknown.
  [[nodiscard]] bool widens() const { return widens_; }
  // The two or four taps of a kernel that is not widened and has no exclude_outside.
  [[nodiscard]] Taps taps() const;
  // The taps of any kernel, as matrices [taps, outputs]. The weights do not add up to 1.
  [[nodiscard]] Tap allTaps() const;
  // Whether each output lies inside the input. Nothing if all do.
  [[nodiscard]] std::optional<Number> isInside() const;

 private:
  // The input at or before an output's coordinate, the distance from that input to the coordinate,
  // and whether that distance is above 0.
  struct Place {
    Number base;
    Number fraction;
    Number isBetween;
    // Whether the next input is the nearer one, and how far away the nearer one is.
    Number takesNext;
    Number away;
  };
  // `offsets` is how far each tap is from the base. The tap's distance from the coordinate, in
  // units of the widened kernel, is split in two: `inner` is the part up to 1, and `outer` the part
  // from 1 to 2.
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
