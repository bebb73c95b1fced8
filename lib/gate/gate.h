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
  // The Fix for the finding: its kind, its proof, and how many output values it changes.
  [[nodiscard]] const Fix& fix() const { return fix_; }
  // Like fix(), with the name of the replacement added, as --select accepts it.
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
  // Predicts the result of a proof instead of running all of it: see foretellProof. This is for a
  // survey, whose model is never written.
  bool onlyForetells = false;
  // See Alternative::substitute.
  std::optional<size_t> substitute{};

  struct Answer {
    std::optional<Rewrite> rewrite{};
    std::string refusal{};
    // The plan was refused only because a target may compute one of its operations incorrectly.
    bool isDoubted = false;
  };
  // Substitutes the operations that a target objects to. The plan then passes if it is proved to
  // compute `node`, and if every target and ONNX Runtime compute each operation correctly.
  [[nodiscard]] Answer pass(const Resize& node, Form form, const Plan& plan,
                            bool takesDoubted = false) const;
  // The same for a resampler whose coordinates are input data. Constants are folded first, and the
  // plan must also be accurate in each target's default precision.
  [[nodiscard]] Answer pass(const Resampler& node, Form form, const Plan& plan,
                            bool takesDoubted = false) const;
  // Replaces the node by its output for this constant data. The output comes directly from the
  // node's tables, so there is nothing to prove.
  [[nodiscard]] Answer fold(const Resize& node, Constant data) const;

  // The estimated time for all targets together, after operations are substituted. It is infinite
  // if an operation is refused.
  [[nodiscard]] double timeOf(const Resize& node, Form form, const Plan& plan) const;
};

// The gate for a change that only tidies a Resize: `after` must mean the same as `before`, and no
// output value may change in ONNX Runtime. The targets are not asked.
std::optional<Rewrite> respelled(const Resize& before, const Resize& after);

}  // namespace resize_fix
