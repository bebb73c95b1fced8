#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "lib/plan/plan.h"
#include "lib/plan/sampling.h"

namespace resize_fix {

// A tensor in a plan, as a function of the node's input: each axis is sampled by itself.
struct Evaluation {
  // In the order of the tensor's layout. Steps share those that they leave alone.
  std::vector<std::shared_ptr<Sampling>> axes;
  // How many of them each of the tensor's axes holds, which only a Reshape makes other than 1.
  std::vector<size_t> merged;
  ElementType type;
  // The value wherever an axis has a row that lies outside.
  std::optional<double> fill{};
  // An infinity could reach outputs that give it no weight.
  bool spreadsInfinity = false;
  // Interpolated values have become integers.
  bool isRounded = false;
  // The share of a convolution's weights that the axes do not account for.
  double residual = 0;

  // In a quantized plan: the grid that it lies on, a bound on what rounding has added, and how
  // much the output's grid has cut off, which is an error only if it is interpolated again.
  std::optional<Grid> grid{};
  double error = 0;
  double clipped = 0;

  [[nodiscard]] Bounds boundsFor(Bounds inputs) const;
};

// How each Resize step is computed; by default, as it is meant.
struct Execution {
  Arithmetic arithmetic = Arithmetic::Exact;
  void (*misread)(Resize&) = nullptr;
};

// Why a plan cannot be followed. With `isWrong`, it certainly does not compute a Resize.
struct EvaluationError : std::runtime_error {
  EvaluationError(const char* why, bool isWrong) : std::runtime_error(why), isWrong(isWrong) {}
  bool isWrong;
};

// Follows the plan's own constants and expressions at one sample of `node`. `observe` sees the
// output of each step that carries data. Throws EvaluationError.
Evaluation evaluate(const Plan& plan, const Resize& node, const Resize& sample,
                    const Execution& execution = {},
                    const std::function<void(StepId, const Evaluation&)>& observe = {});

// What a sample computes itself.
Evaluation evaluate(Resize sample, const Execution& execution = {});

}  // namespace resize_fix
