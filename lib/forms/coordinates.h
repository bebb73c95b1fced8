#pragma once

#include <functional>

#include "lib/forms/computed_span.h"

// Where each output of an axis samples the input, as the graph computes it.
namespace resize_fix {

// The coordinates base + remainder / denominator, in integers. A tie then comes out the same on
// every backend, and in every precision.
struct ExactCoordinates {
  Number base;
  Number remainder;
  Number denominator;
};
// Returns the amount to add to the numerator of each coordinate. Its argument is half of the
// denominator.
using Bias = std::function<Number(const Number& half)>;
ExactCoordinates exactCoordinates(const ComputedSpan& span, const Bias& bias = {});

// For a crop with a constant roi: whether each output lies inside the input.
Number liesInside(const ComputedSpan& span);

// The coordinates in float32, as ONNX Runtime computes them. These are for a scale or roi that is
// known only at run time.
Number floatCoordinates(const ComputedSpan& span);

}  // namespace resize_fix
