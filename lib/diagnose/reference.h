#pragma once

#include "lib/execute/runtime.h"
#include "lib/execute/subject.h"
#include "lib/gate/request.h"

namespace resize_fix {

// The correct value of each tensor of a model, from ONNX Runtime's CPU provider without its
// optimizer. The model is first repaired for that release, so that ONNX Runtime's own faults do not
// become the reference.
class Reference {
 public:
  // Throws Error.
  Reference(const ModelFile& model, const Request& options, const Pipeline& pipeline,
            Runtime& runtime, TimeLimit& time);

  // The model's outputs. Throws Error when the time is up.
  Run run(const Tensors& inputs);
  // The same for any other model.
  Run run(const Runnable& model, const Tensors& inputs);

  // Sets the inputs that the functions below use.
  void setInputs(Tensors inputs);
  [[nodiscard]] const Tensors& inputs() const { return inputs_; }
  // Whether the reference can compute the tensor of this name in the main graph.
  [[nodiscard]] bool has(const std::string& name) const;
  // Computes these tensors in one run, and drops earlier ones if they use much memory. Throws
  // Error.
  void fetch(const std::set<std::string>& names);
  // The tensor must have been fetched.
  [[nodiscard]] const Constant& at(const std::string& name) const { return values_.at(name); }

 private:
  Runtime& runtime_;
  TimeLimit& time_;
  ModelFile file_;
  std::set<std::string> names_;
  Tensors inputs_;
  Tensors values_;
};

}  // namespace resize_fix
