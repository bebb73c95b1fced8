#pragma once

#include "lib/plan/proof.h"

// Users checked their models on ONNX Runtime's CPU provider, which does not always compute what a
// node means. This file finds where a proved plan gives different values than those users saw. Such
// values are called "moved".
namespace resize_fix {

struct MovedValues {
  // SIZE_MAX where the dimensions are dynamic.
  size_t count = 0;
  // How many of these values really change depends on the data.
  bool isUpperBound = false;
  // The values change, but not to the correct ones: ONNX Runtime miscomputes a Resize of the plan.
  bool areWrong = false;
  // What ONNX Runtime does with the original node that causes the difference.
  std::string_view cause{};

  [[nodiscard]] std::string describe() const;
};

MovedValues movedValuesOf(const Resize& node, const Plan& plan, const Proof& proof);

}  // namespace resize_fix
