#include "lib/gate/gate.h"

#include <fmt/format.h>

#include <cmath>

#include "lib/gate/drawbacks.h"
#include "lib/gate/moved_values.h"
#include "lib/plan/emit.h"
#include "lib/plan/evaluate.h"
#include "lib/plan/float_ranges.h"
#include "lib/plan/interpreter.h"
#include "lib/plan/proof.h"
#include "lib/plan/quantize.h"
#include "lib/plan/substitutes.h"
#include "lib/resize/apply_tables.h"
#include "lib/target/onnx_runtime.h"

namespace resize_fix {
namespace {

int weightOf(const std::optional<Verdict>& verdict) {
  return !verdict ? 0 : verdict->failure == Failure::Doubted ? 1 : 2;
}

// Copies a plan one Step at a time, and uses a substitute wherever the targets prefer one.
struct Substituter {
  const Gate& gate;
  const Resize& node;
  Form form;
  const Plan& plan;
  const Resampler* resampler = nullptr;
  Plan written{plan.steps[0].type, plan.steps[0].shape};

  [[nodiscard]] bool ignores(Form other) const {
    return std::ranges::count(gate.rules.ignored, ruleOf(other)) > 0;
  }

  [[nodiscard]] bool isMadeOf(Form other) const { return infoOf(form).madeOf == other; }

  [[nodiscard]] std::optional<Verdict> objectionTo(const Step& step) const {
    if (!existsIn(step, gate.opset))
      return Verdict{Failure::Refused,
                     fmt::format("opset {} lacks one of its operators", gate.opset)};
    // --ignore gather means no Gather at all, unless --select asks for a replacement that is made
    // of Gathers.
    const Form named = step.is<op::Slice>() ? Form::Slice : Form::Gather;
    if (step.is<op::Gather, op::GatherElements, op::WeightedMean, op::Lookup, op::Slice>() &&
        ignores(named) &&
        !(isMadeOf(named) && std::ranges::count(gate.rules.selected, ruleOf(form)) > 0))
      return Verdict{Failure::Refused, fmt::format("{} is ignored", infoOf(ruleOf(named)).name)};
    return gate.targets.judge(StepInPlan{step, written.steps[step.inputs[0]],
                                         written.steps[step.inputs.back()], written.steps, plan,
                                         node, gate.opset, resampler});
  }

  // Adds the Steps of `part`, which reads `input`. Returns its result, and the most serious
  // objection.
  std::pair<StepId, std::optional<Verdict>> place(const Plan& part, StepId input) {
    std::vector<StepId> ids{input};
    std::optional<Verdict> gravest;
    while (ids.size() < part.steps.size() && weightOf(gravest) < 2) {
      const Step& step = part.steps[ids.size()];
      const StepId id = ids.emplace_back(written.add(step.operation, inputsAt(step, ids)));
      written.steps[id].bounds = step.bounds;
      const bool isNode = !step.is<Constant, op::OtherInput>();
      auto objection = isNode ? objectionTo(written.steps[id]) : std::nullopt;
      const bool isForced = gate.substitute && &part == &plan && isNode;
      if (!objection && !isForced) continue;
      const bool mayUseSlices = !isMadeOf(Form::Gather) && !ignores(Form::SliceConcat);
      const auto substitutes = substitutesFor(written.steps[id], written, mayUseSlices);
      for (size_t i = 0; i < substitutes.size(); ++i) {
        const bool isWanted = isForced && i == gate.substitute;
        if (!objection && !isWanted) continue;
        auto placed = place(substitutes[i], written.steps[id].inputs[0]);
        if (weightOf(placed.second) < weightOf(objection) + (isWanted ? 1 : 0))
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

void noteMovedValues(const MovedValues& moved, const Resize& node, Fix& fix) {
  if (moved.count == 0 || !onnxRuntimeRuns(node)) return;
  fix.kind = FixKind::Repair;
  fix.action += "; " + moved.describe();
  fix.movedValues = moved.count;
}

// Whether the plan holds dimensions of the input that the node did not need.
Tie tieOf(const Resize& node, const Plan& plan) {
  const auto isKnown = [&](size_t axis) { return node.axes[axis].input.isConstant(); };
  Tie tie = plan.has<op::Range>() && std::ranges::any_of(node.changedAxes(), isKnown) ? Tie::Lengths
                                                                                      : Tie::None;
  for (const Step& step : plan.steps) {
    const auto* resize = step.as<Resize>();
    // The editor reads back a Resize that stands alone, and judges it more closely.
    if (resize != nullptr && resize->bySizes && resize->isStatic() &&
        resize->parameter == nullptr && !plan.onlyResize())
      tie = std::max(tie, Tie::Sizes);
    const bool hasTable =
        step.is<op::Gather, op::MatMul>() && plan.steps[step.inputs[1]].is<Constant>();
    if (hasTable || (step.is<op::Slice, op::Reshape>() && node.hasTables())) tie = Tie::Lengths;
  }
  return tie;
}

}  // namespace

Fix Rewrite::namedFix() const {
  Fix named = fix_;
  named.action += fmt::format(" [{}]", infoOf(ruleOf(form_)).name);
  return named;
}

Gate::Answer Gate::pass(const Resize& node, Form form, const Plan& plan, bool takesDoubted) const {
  // ONNX Runtime drops an Identity, and merges two Q/DQ pairs into one with other parameters.
  if (plan.result() == 0 && node.requantizes)
    return {{}, "an Identity would let ONNX Runtime merge the Q/DQ pairs on its two sides"};
  Substituter substituter{*this, node, form, plan};
  auto [end, objection] = substituter.place(plan, 0);
  // The targets must also judge a plan that has no operations.
  if (const Step& input = plan.steps[0]; plan.result() == 0)
    objection = targets.judge(StepInPlan{input, input, input, plan.steps, plan, node, opset});
  const bool isDoubted = objection && objection->failure == Failure::Doubted;
  if (objection && !(isDoubted && takesDoubted)) return {{}, objection->reason, isDoubted};
  Plan& written = substituter.written;
  written.endAt(end);
  written.action = plan.action;
  if (!keepsFloatsSmall(written)) {
    if (!node.hasFloatCoordinates())
      return {{}, "it computes floats that grow with a dimension, which low precision would spoil"};
    if (const auto verdict = targets.judgeFloatCoordinates()) return {{}, verdict->reason};
  }

  // Other plans may be correct only at some dimensions, and only the full set of samples shows
  // that.
  const bool foretells = onlyForetells && written.has<op::Range>() && !written.has<Resize>();
  const auto check = [&](const Resize& own, const Plan& steps) {
    return foretells ? foretellProof(own, steps) : prove(own, steps);
  };
  // The plan is also proved before Q/DQ is added, because the tolerance of a few quantization steps
  // could hide a wrong weight.
  Proof proof = check(node, written);
  if (!proof.holds()) return {{}, proof.why};
  for (const Step& step : written.steps) {
    const auto* resize = step.as<Resize>();
    if (resize == nullptr) continue;
    if (const auto verdict = targets.judge(*resize)) return {{}, verdict->reason};
    if (!onnxRuntimeRuns(*resize) && onnxRuntimeRuns(node))
      return {{}, "ONNX Runtime, which runs the node, would refuse its Resize"};
    if (onnxRuntimeMiscomputes(*resize)) return {{}, "ONNX Runtime would miscompute its Resize"};
  }
  // When the proof is only predicted, the moved values decide only whether the fix is exact. That
  // matters only for a target with a fallback, whose fix must be exact.
  const MovedValues moved =
      foretells && !targets.hasFallback() ? MovedValues() : movedValuesOf(node, written, proof);
  if (moved.areWrong) return {{}, "ONNX Runtime would get other values for its Resize"};
  Fix fix{FixKind::Exact, plan.action, fixProofOf(proof)};
  fix.tie = tieOf(node, written);
  fix.cost = costOf(written, node, targets);
  const std::string drawbacks = drawbacksOf(written, node, targets);

  if (plan.quantization) {
    written.quantization = plan.quantization;
    written = withQdq(written, node);
    proof = check(node, written);
    if (!proof.holds()) return {{}, proof.why};
  }
  if (proof.steps > 2) {
    fix.kind = FixKind::Repair;
    fix.action += fmt::format(
        ", each rounded to 16 bits, which adds up to at most {} quantization steps", proof.steps);
  }
  written.mayUseCastLike = !targets.namesBackend() && !plan.quantization;
  noteMovedValues(moved, node, fix);
  fix.action += drawbacks;
  return {Rewrite(form, node, std::move(written), std::move(fix), opset)};
}

Gate::Answer Gate::pass(const Resampler& node, Form form, const Plan& plan, bool takesDoubted) const
    try {
  const Resize idle = node.asIdleResize();
  const Plan folded = withConstantsFolded(plan);
  Substituter substituter{*this, idle, form, folded, &node};
  const auto [end, objection] = substituter.place(folded, 0);
  const bool isDoubted = objection && objection->failure == Failure::Doubted;
  // A doubt about the operator itself is not accepted, because it is the reason for the rewrite.
  if (objection && !(isDoubted && takesDoubted && plan.onlyResample() == nullptr))
    return {{}, objection->reason, isDoubted};
  Plan& written = substituter.written;
  written.endAt(end);
  if (const Proof proof = prove(node, written, onlyForetells); !proof.holds())
    return {{}, proof.why};
  for (const auto& [target, precision] : targets.lowPrecisions()) {
    if (!holdsInPrecision(node, written, precision))
      return {{},
              fmt::format(
                  "{} may compute in {}, which has too few digits for coordinates on this image",
                  target, nameOf(precision))};
  }
  Fix fix{FixKind::Exact, plan.action + drawbacksOf(written, node, targets), FixProof::Sampled};
  fix.cost.addedBytes = bytesOfWeights(written);
  return {Rewrite(form, idle, std::move(written), std::move(fix), opset)};
} catch (const EvaluationError& error) {
  return {{}, error.what()};
}

Gate::Answer Gate::fold(const Resize& node, Constant data) const {
  // Above 2^53, a double cannot hold every integer exactly.
  const auto isPlain = [&](double value) {
    return isInteger(node.type) ? std::abs(value) < 0x1p53 : std::isfinite(value);
  };
  if (!std::ranges::all_of(data.values, isPlain))
    return {{}, "its data holds an infinity, a NaN or a huge integer"};
  Resize stored = node;
  stored.kernel.extrapolation = static_cast<float>(roundedTo(node.type, node.kernel.extrapolation));
  auto output = applyTables(stored, std::move(data));
  if (!output || (node.type == ElementType::Bool && node.kernel.mode != Mode::Nearest))
    return {{}, "it has no static table for this data"};
  if (isInteger(node.type)) {
    const auto [lowest, highest] = rangeOf(node.type);
    for (double& value : output->values) value = std::clamp(std::nearbyint(value), lowest, highest);
  }
  Plan plan = Plan::startOf(node);
  plan.add(std::move(*output));
  Fix fix{FixKind::Exact, "replace it by its output, since its data is a constant",
          FixProof::Equal};
  if (!node.spelling.stored) fix.tie = Tie::Lengths;
  noteMovedValues(movedValuesOf(node, plan, {Proof::Kind::Equal}), node, fix);
  fix.action += drawbacksOf(plan, node, targets);
  fix.cost = costOf(plan, node, targets);
  return {Rewrite(Form::Fold, node, std::move(plan), std::move(fix), opset)};
}

double Gate::timeOf(const Resize& node, Form form, const Plan& plan) const {
  Substituter substituter{*this, node, form, plan};
  const auto [end, objection] = substituter.place(plan, 0);
  if (objection && objection->failure != Failure::Doubted) return INFINITY;
  substituter.written.endAt(end);
  double time = 0;
  for (const TargetSet::Timed& each : targets.costs())
    time += resize_fix::timeOf(substituter.written, node, *each.costs);
  return time;
}

std::optional<Rewrite> respelled(const Resize& before, const Resize& after) {
  static const TargetSet kGeneric;
  auto rewrite =
      Gate{kGeneric, {}, after.opset}.pass(before, Form::Respell, Plan::of(after)).rewrite;
  return rewrite && rewrite->fix().kind == FixKind::Exact ? rewrite : std::nullopt;
}

}  // namespace resize_fix
