#include "lib/forms/resampler_forms.h"

namespace resize_fix {
namespace {

// The same node in the standard domain, with its attributes written out.
Variants respellResampler(const ResamplerProblem& problem) {
  const Resampler& node = problem.node;
  Variants variants;
  for (const bool writesMode : {true, false}) {
    if (!writesMode && (!node.is(Resampler::Kind::GridSample) || node.mode != Mode::Linear)) break;
    Plan& plan = variants.plans.emplace_back(node.type(), node.data);
    std::vector<StepId> inputs{0};
    for (size_t i = 1; i < node.inputs.size(); ++i)
      inputs.push_back(plan.add(op::OtherInput{i, node.inputs[i].type, node.shapeOf(i)}, {0}));
    plan.add(op::Resample{node, writesMode}, inputs);
    plan.action =
        fmt::format("write it as the standard {} of opset {}, {}", node.name(), problem.opset,
                    writesMode ? "with all its attributes" : "and leave out its mode");
  }
  return variants;
}

// Copies a Step of `from`, after all the Steps that it reads. Compilers evaluate the two sides of
// an operator in either order, and the nodes that are written must not depend on that order.
StepId copyInOrder(const Plan& from, StepId id, Plan& to, std::map<StepId, StepId>& copied) {
  if (const auto found = copied.find(id); found != copied.end()) return found->second;
  std::vector<StepId> inputs = from.steps[id].inputs;
  for (StepId& input : inputs) input = copyInOrder(from, input, to, copied);
  return copied[id] = to.add(from.steps[id].operation, inputs);
}

}  // namespace

std::vector<Form> formsFor(const Resampler& node) {
  using enum Form;
  if (node.is(Resampler::Kind::AffineGrid)) return {Fold, Broadcast, MatMul};
  if (node.is(Resampler::Kind::RoiAlign)) return {Respell, WeightedGather, MatMul};
  if (node.mode == Mode::Nearest) return {Respell, Gather, GridSlices, MatMul};
  // Sampling each slice of a shallow volume costs less than the eight Gathers.
  constexpr double kFewSlices = 8;
  if (node.rank() == 5 && node.data[2].isConstant() && node.data[2].factor <= kFewSlices)
    return {Respell, GridSlices, WeightedGather, MatMul};
  return {Respell, WeightedGather, GridSlices, MatMul};
}

Variants propose(Form form, const ResamplerProblem& problem) {
  using enum Resampler::Kind;
  if (std::ranges::count(formsFor(problem.node), form) == 0)
    return declined("it does not apply to this {}", problem.node.name());
  if (form == Form::Respell) return respellResampler(problem);
  if (problem.node.is(GridSample)) return proposeForGridSample(form, problem);
  return (problem.node.is(RoiAlign) ? proposeForRoiAlign : proposeForAffineGrid)(form, problem);
}

Plan planOf(const ResamplerProblem& problem, std::string action,
            const std::function<Number(const std::vector<Number>& inputs)>& build) {
  const Resampler& node = problem.node;
  Plan plan(node.type(), node.data);
  Calculator calculator(plan, problem.opset);
  const bool hasDoubles =
      std::ranges::count(node.inputs, ElementType::Double, &Resampler::Input::type) > 0;
  std::vector<Number> inputs;
  while (inputs.size() < node.inputs.size()) {
    const Number input = calculator.input(node, inputs.size());
    inputs.push_back(isFloating(input.type())
                         ? input.as(hasDoubles ? ElementType::Double : ElementType::Float)
                         : input);
  }
  Plan ordered(node.type(), node.data);
  std::map<StepId, StepId> copied{{0, 0}};
  copyInOrder(plan, build(inputs).as(node.type()).step(), ordered, copied);
  ordered.action = std::move(action);
  return ordered;
}

}  // namespace resize_fix
