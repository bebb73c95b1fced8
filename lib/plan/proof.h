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
  // Where it differs, or what could not be followed.
  std::string why{};
  // For a quantized plan: the most steps of the output's grid that a value can be off.
  int steps = 0;

  [[nodiscard]] bool holds() const { return kind == Kind::Equal || kind == Kind::EqualAtSamples; }
};

// Whether the plan computes what the node means. Picks must be exact, infinities included. Blends
// must agree to the rounding of the type, for finite inputs.
Proof prove(const Resize& node, const Plan& plan);

// The same for a resampler whose coordinates are data, at sample outputs of sample inputs. It also
// shows that no coordinate, however wild, gives an index that is out of range. With `isQuick` it
// takes only a few samples, which foretells the proof.
Proof prove(const Resampler& node, const Plan& plan, bool isQuick = false);

// Whether the plan stays close to the node on a backend that computes float32 in this type. The
// rounding of the node's own inputs does not count.
bool holdsInPrecision(const Resampler& node, const Plan& plan, ElementType precision);

// prove() at the first sample alone, which is no proof. It foretells one for a plan that computes
// the node's table in the graph, without the cost of the other samples.
Proof foretellProof(const Resize& node, const Plan& plan);

}  // namespace resize_fix
