#include "lib/profiler/probes.h"

#include "lib/execute/subject.h"
#include "lib/forms/forms.h"
#include "lib/forms/resampler_forms.h"
#include "lib/gate/gate.h"
#include "lib/plan/emit.h"
#include "lib/profiler/draft.h"
#include "lib/resampler/reference.h"
#include "lib/resize/apply_tables.h"
#include "lib/resize/compare.h"
#include "lib/resize/read.h"
#include "lib/target/profile/features.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

constexpr int kFirstProbedOpset = 7;
constexpr int kCommonOpset = 13;
// Of the group for opsets, the first probe only copies its input, and the last joins two branches.
constexpr int64_t kJoinProbe = kProbeBudgets.front().drawn - 1;
// The largest number of elements in a probe's output.
constexpr size_t kMostProbeElements = 1 << 16;
// Some compilers take seconds for each hundred nodes.
constexpr size_t kMostProbeSteps = 700;

// The second input is all zeros, so the output is the first.
ProbeDraft draftOfJoin() {
  ProbeDraft draft(kCommonOpset);
  Constant zeros{ElementType::Float, {1, 4, 8, 8}, {}};
  zeros.values.resize(elementsOf(zeros.shape));
  const std::string data = draft.addInput(zeros, {{2, "height"}, {3, "width"}});
  const std::string skip = draft.addInput(zeros, {{2, "other_height"}, {3, "other_width"}});
  draft.addNode("Add", {data, skip});
  draft.finish();
  return draft;
}

ProbeDraft draftFor(const ProbeEntry& entry, Dice& dice) {
  switch (entry.group) {
    case ProbeGroup::Resizes:
      return entry.number < kUsualResizes ? draftOfUsualResize(entry.number)
                                          : drawResize(dice, Shapes::Either);
    case ProbeGroup::StaticReplacements:
      return drawResize(dice, Shapes::Static);
    case ProbeGroup::DynamicReplacements:
      return drawResize(dice, Shapes::Dynamic);
    case ProbeGroup::Resamplers:
    case ProbeGroup::ResamplerReplacements:
      return drawResampler(dice);
    case ProbeGroup::Opsets:
      break;
  }
  if (entry.number == kJoinProbe) return draftOfJoin();
  const bool isIdle = entry.number == 0;
  ProbeDraft draft(isIdle ? kCommonOpset : kFirstProbedOpset + static_cast<int>(entry.number) - 1);
  draft.addNode(isIdle ? "Identity" : "Relu",
                {draft.addInput({ElementType::Float, {1, 4, 8, 8}, {}})});
  draft.finish();
  return draft;
}

const Node& probedNodeOf(const Graph& graph) {
  const std::vector<const Node*> nodes = graph.nodes();
  const auto found = std::ranges::find_if(
      nodes, [](const Node* node) { return isResize(*node) || isResamplerOperator(*node); });
  return found != nodes.end() ? **found : *nodes.back();
}

bool dependsOnArithmetic(const Resize& resize) {
  return std::ranges::any_of(possibleArithmetics(), [&](Arithmetic each) {
    return findDifference(resize, resize, each).has_value();
  });
}

// Whether an attribute has no visible effect on the output. A backend that ignores it would pass
// the probe, and would then wrongly be trusted with that attribute.
bool hasIdleAttribute(const Resize& resize) {
  constexpr double kVisible = 0.02;
  const auto isIdle = [&](const Misreading& ignores) {
    Resize without = resize;
    ignores.apply(without);
    return without.kernel != resize.kernel && largestError(resize, without).value_or(1) < kVisible;
  };
  return isIdle(traits::kIgnoresExcludeOutside) || isIdle(traits::kIgnoresCubicCoefficient) ||
         (traits::shrinksAnyAxis(resize) && isIdle(traits::kIgnoresAntialias));
}

// A dynamic node has each feature that some run may give it, but a probe shows only those of its
// one run.
void narrowToRun(NodeKind& kind, const Resize& resize, const NodeKind& run) {
  for (const std::string& feature : featuresOfImageAxes(resize)) {
    if (!run.has(feature)) std::erase(kind.features, feature);
  }
}

// A node that copies its input passes under nearly every fault, so it is evidence only for copying.
// It must be a plain node, or else a refusal for another reason would be blamed on copying.
std::optional<ProbeEntry> narrowedToCopy(ProbeEntry entry) {
  NodeKind& kind = entry.kinds.back();
  const auto has = [&](std::string_view feature) { return kind.has(feature); };
  constexpr auto kPlain = std::to_array<std::string_view>({"NCHW", "float32", "scales"});
  constexpr auto kUnusual = std::to_array<std::string_view>(
      {kAfterConv, kBeforeConv, "Upsample-7", "Upsample-9", "version 10", "axes", "align_corners",
       "tf_crop_and_resize"});
  if (!std::ranges::all_of(kPlain, has) || std::ranges::any_of(kUnusual, has)) return std::nullopt;
  kind.features = {std::string(kCopy)};
  return entry;
}

// A symmetric output hides most errors, yet one such probe would clear all the operations in a
// replacement.
bool isSameWhenMirrored(const Constant& output) {
  const auto row = std::span(output.values).first(static_cast<size_t>(output.shape.back()));
  return std::equal(row.begin(), row.end(), row.rbegin(),
                    [](double one, double other) { return std::abs(one - other) < 0.01; });
}

// Even bfloat16 and 8 bits hold each value, and the overshoot of cubic stays within -1 and 1.
Constant dataLike(Constant data, int64_t seed) {
  const double step = isFloating(data.type) ? 1.0 / 128 : 1;
  const double middle = data.type == ElementType::UInt8 ? 128 : 0;
  data.values.resize(elementsOf(data.shape));
  for (int64_t index = 0; double& value : data.values)
    value = middle + step * (std::floor(noiseAt(static_cast<uint64_t>(seed), index++) * 141) - 70);
  return data;
}

// A draft in a graph, with its node replaced if its group is one of replacements.
class ProbeMaker {
 public:
  // Without `proves`, a replacement is tried at only a few samples.
  ProbeMaker(const ProbeEntry& entry, bool proves)
      : entry_(entry),
        dice_(static_cast<uint64_t>(entry.group), entry.number),
        draft_(draftFor(entry, dice_)),
        file_(draft_.model),
        graph_(file_, inferenceFor),
        node_(probedNodeOf(graph_)) {
    if (isResize(node_)) resize_ = readResize(graph_, node_);
    if (draft_.resampler)
      resampler_ = withStoredInputs(graph_, readResampler(graph_, node_).value());
    isUsable_ = !isResize(node_) || (resize_ && resize_->isRunnable());
    if (!isUsable_ || entry.group == ProbeGroup::Opsets || entry.group == ProbeGroup::Resizes ||
        entry.group == ProbeGroup::Resamplers)
      return;
    rewrite_ = drawReplacement(proves);
    isUsable_ = rewrite_.has_value();
  }

  [[nodiscard]] std::optional<ProbeEntry> describe() const {
    if (!isUsable_) return std::nullopt;
    ProbeEntry entry = entry_;
    entry.kinds = {kindOfOpset(node_.opset)};
    if (rewrite_) {
      // A compiler may refuse such a model, and that says nothing about the operations in it.
      if (resize_ && leavesIdleModel(*resize_)) return std::nullopt;
      addSteps(*rewrite_, entry.kinds);
      // nncase fails on only some of these, so one that passes would prove nothing.
      if (std::ranges::count(entry.kinds, kReshapeAfterPad, &NodeKind::subject) > 0)
        return std::nullopt;
    } else if (node_.is({"Identity"})) {
      entry.kinds = {kindOfIdleModel()};
    } else if (node_.is({"Add"})) {
      entry.kinds = {kindOfJoin()};
    } else if (resampler_) {
      entry.kinds.push_back(kindOf(*resampler_).value());
    } else if (resize_) {
      const bool isKnown = resize_->isStatic() && !resize_->hasRuntimeParameters();
      // The tool repairs a fixed size for a dynamic batch before any target sees it.
      if (traits::changes(*resize_, 0)) return std::nullopt;
      if (isKnown && dependsOnArithmetic(*resize_)) return std::nullopt;
      entry.kinds.push_back(kindOf(*resize_));
      const auto sized = isKnown ? resize_ : atShapesOfRun();
      if (!sized || hasIdleAttribute(*sized)) return std::nullopt;
      const NodeKind run = isKnown ? entry.kinds.back() : kindOf(*sized);
      // A backend that passes may only have rounded this one coordinate in another way.
      if (run.has(kJustUnderInput)) return std::nullopt;
      // A failure would belong to this one run, and no feature of the dynamic node would explain
      // it.
      if (!isKnown && run.has(kSameShape)) return std::nullopt;
      if (!isKnown) narrowToRun(entry.kinds.back(), *resize_, run);
      entry.attributes = kernelOf(*sized);
      entry.mode = resize_->kernel.mode;
      entry.own = Interpretation::of(*resize_).index();
      if (isKnown) entry.visible = visibleIn(*resize_);
      if (onlyCopies(*sized)) return isKnown ? narrowedToCopy(std::move(entry)) : std::nullopt;
    }
    return entry;
  }

  std::optional<ProbeModel> make() && {
    if (!isUsable_) return std::nullopt;
    ProbeModel probe{{{}, inputsOfRun()}, {}};
    const Constant& data = probe.trial.inputs.at(Trial::inputName(0));
    if (!addExpected(data, probe) || probe.expected.values.size() > kMostProbeElements)
      return std::nullopt;
    if (rewrite_ && isSameWhenMirrored(probe.expected)) return std::nullopt;
    probe.step = draft_.step;
    const Facts output = graph_.facts(*graph_.nodes().back()->output());
    if (rewrite_) replaceNode(*rewrite_);
    probe.hasProducts = std::ranges::any_of(graph_.nodes(), [](const Node* each) {
      return each->is({"Conv", "ConvTranspose", "MatMul", "AffineGrid"});
    });
    graph_.commit();
    declareOutput(output.shape.value(), probe.expected);
    probe.trial.model.bytes = file_.proto().SerializeAsString();
    return probe;
  }

 private:
  std::optional<Rewrite> drawReplacement(bool proves) {
    static const TargetSet kAnyBackend;
    static const RuleSelection kAllRules;
    Gate gate{kAnyBackend, kAllRules, node_.opset, !proves};
    if (dice_.chance(0.2)) gate.substitute = dice_.oneOf<size_t>({0, 1});
    // Most replacements apply to few nodes.
    for (int tries = 0; tries < 16; ++tries) {
      const std::vector<Form> forms = resampler_ ? formsFor(*resampler_) : allForms();
      const Form form = forms[static_cast<size_t>(dice_.below(std::ssize(forms)))];
      const std::vector<Plan> plans = plansOf(form);
      if (plans.empty()) continue;
      const Plan& plan =
          plans[dice_.chance(0.6) ? 0 : static_cast<size_t>(dice_.below(std::ssize(plans)))];
      if (plan.steps.size() > kMostProbeSteps || plan.result() == 0) continue;
      return (resampler_ ? gate.pass(*resampler_, form, plan, true)
                         : gate.pass(resize_.value(), form, plan, true))
          .rewrite;
    }
    return std::nullopt;
  }

  // Replacements that keep a resampling operator are judged by the probes of that operator.
  std::vector<Plan> plansOf(Form form) {
    if (keepsResize(form) || form == Form::Fold || form == Form::GridSlices) return {};
    if (resampler_) return propose(form, {*resampler_, node_.opset}).plans;
    const auto variants = infoOf(form).propose;
    if (variants == nullptr) return {};
    const Problem problem{resize_.value(), node_.opset};
    const bool casts = fitsInFloat(problem.resize.type) && dice_.chance(0.3);
    return (casts ? inFloat(problem, variants) : variants(problem)).plans;
  }

  void addSteps(const Rewrite& rewrite, std::vector<NodeKind>& kinds) const {
    const Plan& plan = rewrite.plan();
    std::set<std::string> seen;
    for (const Step& step : plan.steps) {
      if (step.inputs.empty()) continue;
      auto kind = kindOf(
          StepInPlan{step, plan.steps[step.inputs[0]], plan.steps[step.inputs.back()], plan.steps,
                     plan, rewrite.node(), node_.opset, resampler_ ? &*resampler_ : nullptr});
      if (kind && seen.insert(kind->text()).second) kinds.push_back(std::move(*kind));
    }
  }

  void replaceNode(const Rewrite& rewrite) {
    if (resampler_) {
      emit(rewrite.plan(), graph_, node_, Values(node_.inputs.begin(), node_.inputs.end()));
    } else {
      emit(rewrite.plan(), graph_, node_);
    }
    graph_.removeDead();
  }

  [[nodiscard]] Tensors inputsOfRun() const {
    Tensors inputs = draft_.inputs;
    Constant& data = inputs.at(Trial::inputName(0));
    data = dataLike(data, entry_.number);
    return inputs;
  }

  [[nodiscard]] std::optional<Resize> atShapesOfRun() const {
    Subject pinned(ModelFile(draft_.model), inputsOfRun());
    auto sized = readResize(pinned.graph(), *pinned.resizes().front());
    if (!sized || !sized->isStatic() || !sized->isRunnable()) return std::nullopt;
    sized->source = nullptr;
    sized->parameter = sized->roi = nullptr;
    return sized;
  }

  bool addExpected(const Constant& data, ProbeModel& probe) const {
    if (draft_.resampler) {
      const Resampler& sized = *draft_.resampler;
      std::vector inputs{lazy(data)};
      for (const Constant& each : draft_.coordinates) inputs.push_back(lazy(each));
      probe.expected = resampled(sized, inputs).whole();
      probe.largestCoordinate =
          static_cast<double>(*std::max_element(data.shape.begin() + 2, data.shape.end()));
      return true;
    }
    probe.expected = data;
    if (node_.is({"Relu"})) {
      for (double& value : probe.expected.values) value = std::max(value, 0.0);
    }
    if (!resize_) return true;
    const auto sized = atShapesOfRun();
    if (!sized || elementsOf(integersOf(sized->outputShape()).value()) > kMostProbeElements)
      return false;
    if ((!rewrite_ || resize_->hasFloatCoordinates()) && dependsOnArithmetic(*sized)) return false;
    probe.expected = applyTables(*sized, data).value();
    probe.expected.type = data.type;
    probe.interpolates = sized->kernel.mode != Mode::Nearest || sized->requantizes;
    if (rewrite_) return true;
    probe.resize = sized;
    // Outputs that are meant to be distinct must differ by more than a backend's rounding.
    const Numbers& values = probe.expected.values;
    return gapAtEndOfRow(*sized) <= kWeightTolerance ||
           std::abs(values.back() - values[values.size() - 2]) > 0.03;
  }

  void declareOutput(const Terms& shape, const Constant& expected) {
    onnx::ValueInfoProto& output = *file_.proto().mutable_graph()->mutable_output(0);
    writeValueInfo(output, Trial::kOutput, expected.type, expected.shape);
    DeclaredShape declared = declaredShapeOf(expected.shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!shape[axis].isConstant()) declared[axis] = {};
    }
    writeShape(output, declared);
  }

  const ProbeEntry& entry_;
  Dice dice_;
  ProbeDraft draft_;
  ModelFile file_;
  Graph graph_;
  const Node& node_;
  std::optional<Resize> resize_;
  std::optional<Resampler> resampler_;
  std::optional<Rewrite> rewrite_;
  bool isUsable_ = false;
};

}  // namespace

Interpretations visibleIn(const Resize& resize) {
  Interpretations visible = possibleInterpretations(resize);
  for (size_t index = 0; index < visible.size(); ++index)
    visible[index] =
        visible[index] && findDifference(resize, Interpretation::at(index).appliedTo(resize));
  return visible;
}

std::vector<ProbeEntry> drawProbes(bool withDynamic) {
  std::vector<ProbeEntry> entries;
  for (const ProbeBudget& budget : kProbeBudgets) {
    for (int64_t number = 0; number < budget.drawn; ++number) {
      const ProbeEntry blank{budget.group, number};
      auto entry = ProbeMaker(blank, false).describe();
      if (entry && (withDynamic || std::ranges::none_of(entry->kinds, &NodeKind::isDynamic)))
        entries.push_back(std::move(*entry));
    }
  }
  return entries;
}

std::optional<ProbeModel> ProbeModel::of(const ProbeEntry& entry) {
  return ProbeMaker(entry, true).make();
}

}  // namespace resize_fix
