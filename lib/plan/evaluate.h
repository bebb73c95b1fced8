#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "lib/plan/plan.h"
#include "lib/plan/sampling.h"

namespace resize_fix {

// A tensor in a plan, as a function of the node's input. Each axis is sampled independently.
struct Evaluation {
  // In the order of the tensor's layout. A Step shares the Samplings that it does not change with
  // its input.
  std::vector<std::shared_ptr<Sampling>> axes;
  // How many entries of `axes` each axis of the tensor holds. Only a Reshape makes this other than
  // 1.
  std::vector<size_t> merged;
  ElementType type;
  // The value of each output whose row, on any axis, lies outside the input.
  std::optional<double> fill{};
  // An infinity could reach outputs that give it no weight.
  bool spreadsInfinity = false;
  // Interpolated values have become integers.
  bool isRounded = false;
  // The fraction of a convolution's weights that the per-axis tables do not account for.
  double residual = 0;

  // For a quantized plan: the tensor's quantization grid, a bound on the rounding error so far, and
  // how much the output's grid has clipped. Clipping counts as an error only if the tensor is
  // interpolated again.
  std::optional<Grid> grid{};
  double error = 0;
  double clipped = 0;

  [[nodiscard]] Bounds boundsFor(Bounds inputs) const;
};

// How each Resize in a plan is computed. The default is its exact meaning.
struct Execution {
  Arithmetic arithmetic = Arithmetic::Exact;
  void (*misread)(Resize&) = nullptr;
};

// Why a plan cannot be evaluated. With `isWrong`, the plan certainly does not compute a Resize.
struct EvaluationError : std::runtime_error {
  EvaluationError(const char* why, bool isWrong) : std::runtime_error(why), isWrong(isWrong) {}
  bool isWrong;
};

// Evaluates the plan, with its own constants and expressions, at one sample of `node`. `observe` is
// called with the output of each Step that carries data. Throws EvaluationError.
Evaluation evaluate(const Plan& plan, const Resize& node, const Resize& sample,
                    const Execution& execution = {},
                    const std::function<void(StepId, const Evaluation&)>& observe = {});

// What the sample itself computes, for comparison with a plan.
Evaluation evaluate(Resize sample, const Execution& execution = {});

}  // namespace resize_fix
