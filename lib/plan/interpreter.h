#pragma once

#include <unordered_map>

#include "lib/plan/plan.h"
#include "lib/resampler/lazy_tensor.h"

namespace resize_fix {

// Runs a plan on numbers. Where coordinates are data there is no table to compare, so this takes
// the place of evaluate(). It computes only the elements that are asked for, so a plan is checked
// at its real size in little time.
//
// Each step does what its ONNX operator is defined to do. Where runtimes differ it does the worst:
// Min and Max pass a NaN on, and a Cast makes any integer of it. It throws EvaluationError on
// shapes or types that do not fit, and on an index that is out of range.
class Interpreter {
 public:
  // `precision` is the type that a backend computes float32 in.
  Interpreter(const Plan& plan, std::vector<LazyTensor> inputs, ElementType precision);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() = default;

  [[nodiscard]] const LazyTensor& result() const { return tensors_.back(); }
  // The number of elements that it has computed.
  [[nodiscard]] int64_t work() const { return work_; }

 private:
  std::vector<LazyTensor> tensors_;
  std::vector<std::unordered_map<int64_t, double>> known_;
  int64_t work_ = 0;
};

// The plan with a constant in place of all that follows from its constants alone, up to a size.
// Throws EvaluationError.
Plan withConstantsFolded(const Plan& plan);

}  // namespace resize_fix
