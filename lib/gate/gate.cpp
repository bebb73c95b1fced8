#include "lib/gate/gate.h"

#include <fmt/format.h>

#include "lib/gate/moved_values.h"
#include "lib/plan/emit.h"
#include "lib/plan/evaluate.h"
#include "lib/plan/proof.h"
#include "lib/plan/quantize.h"
#include "lib/plan/substitutes.h"

namespace resize_fix {
namespace {

int weightOf(const std::optional<Verdict>& verdict) {
  return !verdict ? 0 : verdict->failure == Failure::Doubted ? 1 : 2;
}

// Copies a plan step by step, with a substitute wherever the targets like that better.
struct Substituter {
  const Gate& gate;
  Form form;
  const Plan& plan;
  Plan written{plan.steps[0].type, plan.steps[0].shape};

  [[nodiscard]] bool ignores(Form other) const {
    return std::ranges::count(gate.rules.ignored, ruleOf(other)) > 0;
  }

  // Whether the form has this one's operator in its name.
  [[nodiscard]] bool isNamedFor(Form other) const {
    return infoOf(ruleOf(form)).name.find(infoOf(ruleOf(other)).name) != std::string_view::npos;
  }

  [[nodiscard]] std::optional<Verdict> objectionTo(const Step& step) const {
    if (!existsIn(step, gate.opset))
      return Verdict{Failure::Refused, fmt::format("opset {} lacks one of its steps", gate.opset)};
    // --ignore gather means no Gather at all, unless --select asks for a form that is made of them.
    const Form named = step.is<op::Slice>() ? Form::Slice : Form::Gather;
    if (step.is<op::Gather, op::WeightedSum, op::Slice>() && ignores(named) &&
        !(isNamedFor(named) && std::ranges::count(gate.rules.selected, ruleOf(form)) > 0))
      return Verdict{Failure::Refused, fmt::format("{} is ignored", infoOf(ruleOf(named)).name)};
    return gate.targets.judge(StepInPlan{step, written.steps[step.inputs[0]], plan});
  }

  // Adds the steps of `part`, which reads `input`. Returns its result, and the gravest objection.
  std::pair<StepId, std::optional<Verdict>> place(const Plan& part, StepId input) {
    std::vector<StepId> ids{input};
    std::optional<Verdict> gravest;
    while (ids.size() < part.steps.size() && weightOf(gravest) < 2) {
      const Step& step = part.steps[ids.size()];
      const StepId id = ids.emplace_back(written.add(step.operation, inputsAt(step, ids)));
      written.steps[id].bounds = step.bounds;
      auto objection = step.is<Constant>() ? std::nullopt : objectionTo(written.steps[id]);
      if (!objection) continue;
      const bool mayUseSlices = !isNamedFor(Form::Gather) && !ignores(Form::SliceConcat);
      for (const Plan& substitute : substitutesFor(written.steps[id], written, mayUseSlices)) {
        auto placed = place(substitute, written.steps[id].inputs[0]);
        if (weightOf(placed.second) < weightOf(objection))
          std::tie(ids.back(), objection) = std::move(placed);
      }
      if (weightOf(objection) > weightOf(gravest)) gravest = objection;
    }
    return {ids.back(), gravest};
  }
};

FixProof fixProofOf(const Proof& proof) {
  return proof.kind == Proof::Kind::Equal ? FixProof::Equal : FixProof::Sampled;
}

// Whether the plan holds lengths of the input that the node did not need.
Tie tieOf(const Resize& node, const Plan& plan) {
  const auto isKnown = [&](size_t axis) { return node.axes[axis].input.isConstant(); };
  Tie tie = plan.has<op::Range>() && std::ranges::any_of(node.changedAxes(), isKnown) ? Tie::Lengths
                                                                                      : Tie::None;
  for (const Step& step : plan.steps) {
    const auto* resize = step.as<Resize>();
    if (resize != nullptr && resize->bySizes && !node.bySizes && resize->isStatic())
      tie = std::max(tie, Tie::Sizes);
    const bool hasTable =
        step.is<op::Gather, op::MatMul>() && plan.steps[step.inputs[1]].is<Constant>();
    if (hasTable || (step.is<op::Slice, op::Reshape>() && node.hasTables())) tie = Tie::Lengths;
  }
  return tie;
}

}  // namespace

void Rewrite::apply(Graph& graph, const Node& node) const {
  graph.setOpset(node, opset_);
  emit(plan_, graph, node);
}

Gate::Answer Gate::pass(const Resize& node, Form form, const Plan& plan, bool takesDoubted) const {
  Substituter substituter{*this, form, plan};
  auto [end, objection] = substituter.place(plan, 0);
  // Targets answer for a plan that does nothing too.
  if (plan.result() == 0) objection = targets.judge(StepInPlan{plan.steps[0], plan.steps[0], plan});
  const bool isDoubted = objection && objection->failure == Failure::Doubted;
  if (objection && !(isDoubted && takesDoubted)) return {{}, objection->reason, isDoubted};
  Plan& written = substituter.written;
  written.endAt(end);

  // Before the Q/DQ too, whose tolerance of a few steps could hide a wrong weight.
  Proof proof = prove(node, written);
  if (!proof.holds()) return {{}, proof.why};
  for (const Step& step : written.steps) {
    const auto* resize = step.as<Resize>();
    if (resize == nullptr) continue;
    if (const auto verdict = targets.judge(*resize)) return {{}, verdict->reason};
    if (!onnxRuntimeRuns(*resize) && onnxRuntimeRuns(node))
      return {{}, "ONNX Runtime, which runs the node, would refuse its Resize"};
    if (onnxRuntimeMiscomputes(*resize)) return {{}, "ONNX Runtime would miscompute its Resize"};
  }
  const MovedValues moved = movedValuesOf(node, written, proof);
  if (moved.areWrong) return {{}, "ONNX Runtime would get other values for its Resize"};
  Fix fix{FixKind::Exact, plan.action, fixProofOf(proof)};
  fix.tie = tieOf(node, written);

  if (plan.quantization) {
    written.quantization = plan.quantization;
    written = withQdq(written, node);
    proof = prove(node, written);
    if (!proof.holds()) return {{}, proof.why};
  }
  if (proof.steps > 2) {
    fix.kind = FixKind::Repair;
    fix.action +=
        fmt::format(", each rounded to 16 bits, which adds up to at most {} steps", proof.steps);
  }
  if (moved.count > 0 && onnxRuntimeRuns(node)) {
    fix.kind = FixKind::Repair;
    fix.action += "; " + moved.describe();
    fix.movedValues = moved.count;
  }
  return {Rewrite(form, std::move(written), std::move(fix), opset)};
}

std::optional<FixProof> proveUnmoved(const Resize& before, const Resize& after) {
  const Plan plan = Plan::of(after);
  const Proof proof = prove(before, plan);
  if (!proof.holds() || movedValuesOf(before, plan, proof).count > 0) return std::nullopt;
  return fixProofOf(proof);
}

}  // namespace resize_fix
