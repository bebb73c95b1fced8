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
  // The node that the plan was proved for, or a resampler's asIdleResize().
  [[nodiscard]] const Resize& node() const { return node_; }
  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] int opset() const { return opset_; }
  // For the finding: its kind and proof, and the values that it moves.
  [[nodiscard]] const Fix& fix() const { return fix_; }
  // The same, with the name of its form, which --select takes.
  [[nodiscard]] Fix namedFix() const;

 private:
  friend struct Gate;
  friend class Search;
  friend class ResamplerSearch;
  Rewrite(Form form, Resize node, Plan plan, Fix fix, int opset)
      : form_(form),
        node_(std::move(node)),
        plan_(std::make_shared<Plan>(std::move(plan))),
        fix_(std::move(fix)),
        opset_(opset) {}

  Form form_;
  Resize node_;
  std::shared_ptr<const Plan> plan_;
  Fix fix_;
  int opset_;
};

struct Gate {
  const TargetSet& targets;
  const RuleSelection& rules;
  int opset;
  // For a survey, whose model is never written: see foretellProof.
  bool onlyForetells = false;
  // As in Alternative.
  std::optional<size_t> substitute{};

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
  // The same for a resampler whose coordinates are data. What follows from constants is folded
  // first, and the plan must also hold in each target's default precision.
  [[nodiscard]] Answer pass(const Resampler& node, Form form, const Plan& plan,
                            bool takesDoubted = false) const;
  // Puts the node's output for this data in its place. That is its table applied, so there is
  // nothing to prove.
  [[nodiscard]] Answer fold(const Resize& node, Constant data) const;

  // The estimate for all targets together, once steps are substituted. Infinite if one is refused.
  [[nodiscard]] double timeOf(const Resize& node, Form form, const Plan& plan) const;
};

// The gate for a change that only tidies a Resize: `after` must mean the same as `before`, and no
// value may move in ONNX Runtime. The targets are not asked.
std::optional<Rewrite> respelled(const Resize& before, const Resize& after);

}  // namespace resize_fix
