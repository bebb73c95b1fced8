#pragma once

#include "lib/rule/rule.h"

namespace resize_fix {

// A way to make plans: lib/forms has a file for each. In the order of their rules.
enum class Form : uint8_t {
  Respell,
  WrapResize,
  SplitAxes,
  Slice,
  DepthToSpace,
  ConvTranspose,
  Gather,
  WeightedGather,
  MatMul,
  ComputedGather,
  SliceConcat,
  Fold
};

// Users name a form as they name a rule.
constexpr Rule ruleOf(Form form) {
  return static_cast<Rule>(static_cast<int>(Rule::Respell) + static_cast<int>(form));
}
static_assert(ruleOf(Form::Fold) == Rule::Fold);

constexpr bool keepsResize(Form form) {
  return form <= Form::SplitAxes;
}

}  // namespace resize_fix
