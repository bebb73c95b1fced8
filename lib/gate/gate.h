#pragma once

#include "lib/forms/form.h"
#include "lib/gate/finding.h"
#include "lib/graph/graph.h"
#include "lib/target/target_set.h"

namespace resize_fix {

// A plan that has passed the gate. There is no other way to make one, or to get a plan into a
// graph.
class Rewrite {
 public:
  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  // For the finding: its kind and proof, and the values that it moves.
  [[nodiscard]] const Fix& fix() const { return fix_; }
  // The same, with the name of its form, which --select takes.
  [[nodiscard]] Fix namedFix() const;
  void apply(Graph& graph, const Node& node) const;

 private:
  friend struct Gate;
  Rewrite(Form form, Plan plan, Fix fix, int opset)
      : form_(form), plan_(std::move(plan)), fix_(std::move(fix)), opset_(opset) {}

  Form form_;
  Plan plan_;
  Fix fix_;
  int opset_;
};

struct Gate {
  const TargetSet& targets;
  const RuleSelection& rules;
  int opset;
  // For a survey, whose model is never written: see foretellProof.
  bool onlyForetells = false;

  struct Answer {
    std::optional<Rewrite> rewrite{};
    std::string refusal{};
    // It was refused only for a step that a target doubts.
    bool isDoubted = false;
  };
  // Substitutes the steps that a target objects to, and passes the plan if it is then proved to
  // compute `node`, every target computes each step rightly, and so does ONNX Runtime.
  [[nodiscard]] Answer pass(const Resize& node, Form form, const Plan& plan,
                            bool takesDoubted = false) const;
  // Puts the node's output for this data in its place. That is its table applied, so there is
  // nothing to prove.
  [[nodiscard]] Answer fold(const Resize& node, Constant data) const;

  // The estimate for all targets together, once steps are substituted. Infinite if one is refused.
  [[nodiscard]] double timeOf(const Resize& node, Form form, const Plan& plan) const;
};

// For a change that only tidies a Resize: the proof that `after` means the same as `before`, and
// that no value moves in ONNX Runtime either. Nothing if there is none.
std::optional<FixProof> proveUnmoved(const Resize& before, const Resize& after);

}  // namespace resize_fix
