#pragma once

#include "lib/plan/proof.h"

// Users checked their models on ONNX Runtime's CPU provider, which does not always compute what a
// node means. These say where a proved plan gives other numbers than they saw.
namespace resize_fix {

struct MovedValues {
  // SIZE_MAX where the dimensions are dynamic.
  size_t count = 0;
  // It depends on the data how many of those do.
  bool isUpperBound = false;
  // They move, and not to what the node means: ONNX Runtime misreads a Resize of the plan.
  bool areWrong = false;
  // What ONNX Runtime does in the original.
  std::string_view cause{};

  [[nodiscard]] std::string describe() const;
};

MovedValues movedValuesOf(const Resize& node, const Plan& plan, const Proof& proof);

}  // namespace resize_fix
