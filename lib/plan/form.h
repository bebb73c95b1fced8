#pragma once

#include "lib/report/rule.h"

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
  SliceConcat
};

// Users name a form as they name a rule.
constexpr Rule ruleOf(Form form) {
  return static_cast<Rule>(static_cast<int>(Rule::Respell) + static_cast<int>(form));
}
static_assert(ruleOf(Form::SliceConcat) == Rule::SliceConcat);

}  // namespace resize_fix
