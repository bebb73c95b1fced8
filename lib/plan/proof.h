#pragma once

#include "lib/plan/plan.h"

namespace resize_fix {

struct Proof {
  enum class Kind : uint8_t {
    Equal,           // for all inputs: the dimensions are known, or the formulas are the same
    EqualAtSamples,  // at every sample of what is known only at run time
    Differs,
    Unknown,
  };
  Kind kind;
  // Where the plan differs from the node, or what could not be evaluated.
  std::string why{};
  // For a quantized plan: the largest possible error, in quantization steps of the output.
  int steps = 0;

  [[nodiscard]] bool holds() const { return kind == Kind::Equal || kind == Kind::EqualAtSamples; }
};

// Whether the plan computes what the node means. Copied values (nearest) must be exact, including
// infinities. Interpolated values must agree within the rounding error of the type, for finite
// inputs.
Proof prove(const Resize& node, const Plan& plan);

// The same for a resampler whose coordinates are input data. It compares some outputs for sample
// inputs. It also shows that no coordinate, however extreme, gives an index out of range. With
// `isQuick` it takes only a few samples, which predicts the result of the proof.
Proof prove(const Resampler& node, const Plan& plan, bool isQuick = false);

// Whether the plan stays close to the node on a backend that computes float32 in this type. The
// rounding of the node's own inputs does not count.
bool holdsInPrecision(const Resampler& node, const Plan& plan, ElementType precision);

// Runs prove() on the first sample only, which is not a proof. For a plan that computes the node's
// table in the graph, this predicts the result of the proof without the cost of the other samples.
Proof foretellProof(const Resize& node, const Plan& plan);

}  // namespace resize_fix
