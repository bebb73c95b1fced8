#pragma once

#include <unordered_map>

#include "lib/plan/plan.h"
#include "lib/resampler/lazy_tensor.h"

namespace resize_fix {

// Runs a plan on actual values. If the coordinates are input data, there is no table to compare, so
// this class is used instead of evaluate(). It computes only the elements that are asked for, so a
// plan can be checked quickly at its real size.
//
// Each Step does what its ONNX operator is defined to do. Where runtimes differ, the interpreter
// assumes the worst case: Min and Max propagate a NaN, and a Cast turns a NaN into an arbitrary
// integer. It throws EvaluationError for mismatched shapes or types, and for an index out of range.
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

// The plan after constant folding, which is limited to tensors up to a certain size. Throws
// EvaluationError.
Plan withConstantsFolded(const Plan& plan);

}  // namespace resize_fix
