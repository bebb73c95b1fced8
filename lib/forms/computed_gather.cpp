//   Resize(x, sizes = Shape(skip))  ->  Gather(x, indices computed from the dimensions), weighted
//
// For any node with dynamic dimensions. The graph computes the table when it runs.
#include "lib/forms/computed_axes.h"
#include "lib/forms/layouts.h"

namespace resize_fix {
namespace {

StepId addComputedGathers(const Problem& problem, Plan& plan, StepId data, size_t axis,
                          const ComputedTable& table) {
  const ElementType type = plan.steps[data].type;
  const size_t rank = problem.resize.rank();
  const Kernel& kernel = problem.resize.kernel;
  if (kernel.mode == Mode::Nearest) return plan.add(op::Gather{axis}, {data, table.picks().step()});
  // With a keep_aspect_ratio_policy, tract never finishes loading a cubic with four separate taps.
  if (table.widens() || (kernel.mode == Mode::Cubic &&
                         (kernel.excludeOutside || problem.resize.policy != Policy::Stretch))) {
    const auto [inputs, weights] = table.allTaps();
    return plan.add(op::WeightedMean{axis}, {data, inputs.step(), weights.as(type).step()});
  }
  const auto combine = [&](std::string_view name, StepId left, StepId right) {
    return plan.add(op::Elementwise{name}, {left, right});
  };
  const auto alongAxis = [&](const Number& weights) {
    const Number list = weights.as(type);
    return axis + 1 < rank ? list.then(op::Reshape{shapeAlong(axis, rank, -1)}) : list;
  };
  const auto [further, nearer, outer] = table.taps();
  const StepId base = plan.add(op::Gather{axis}, {data, further.step()});
  const auto differenceFrom = [&](const Number& inputs) {
    return combine("Sub", base, plan.add(op::Gather{axis}, {data, inputs.step()}));
  };
  // ONNX Runtime's quantizer rounds the operands of Add and Mul, and clips them to the ranges that
  // it saw at one size. It leaves Sub and Div alone, so we use those two wherever possible.
  const StepId difference = differenceFrom(nearer.inputs);
  // The Reshape comes first, since onnx2tf takes a quotient's shape from its dividend.
  const Number weight = alongAxis(nearer.weights);
  const StepId reciprocal = (weight.like(1) / weight).step();
  StepId result = combine("Sub", base, combine("Div", difference, reciprocal));
  for (const auto& [inputs, weights] : outer) {
    const StepId term = differenceFrom(inputs);
    result = combine("Sub", result, combine("Mul", term, alongAxis(weights).step()));
  }
  return result;
}

}  // namespace

static Variants computedGather(const Problem& problem) {
  const auto plansIn = [&](Layout layout) {
    const auto addSteps = [&](Plan& plan, StepId data, size_t axis, const ComputedTable& table) {
      const bool isLast = axis + 1 == problem.resize.rank();
      return inLayout(plan, data, axis, isLast ? layout : Layout::AsItIs,
                      [&](StepId moved, size_t place) {
                        return addComputedGathers(problem, plan, moved, place, table);
                      });
    };
    return computedAxisByAxis(
        problem, addSteps,
        "replace it by Gather, with indices and weights that the graph computes");
  };
  Variants variants = plansIn(Layout::AsItIs);
  if (!problem.timeOf || variants.plans.empty() || problem.resize.keeps(problem.resize.rank() - 1))
    return variants;
  for (const Layout layout : {Layout::BeforeLast, Layout::First})
    variants.plans.push_back(std::move(plansIn(layout).plans.at(0)));
  return variants;
}

const RuleInfo rules::kComputedGather{
    .rule = Rule::ComputedGather,
    .code = "RF610",
    .name = "computed-gather",
    .severity = Severity::Note,
    .summary = "Replacement: Gather with indices and weights that the graph computes",
    .explanation = R"(
For any node with dynamic dimensions, or with scales, sizes or a roi known only at run time. Its work grows with
the output and the taps. It needs opset 9, and a backend that runs shape arithmetic.)",
    .example = {.options = "--target no-resize", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,w] x) => (float[1,1,6] y)
<int64[3] sizes = {1, 1, 6}> {
  y = Resize<coordinate_transformation_mode = "asymmetric",
             nearest_mode = "floor">(x, "", "", sizes)
})onnx"}};

const FormInfo forms::kComputedGather{
    .rule = Rule::ComputedGather, .propose = computedGather, .madeOf = Form::Gather};

}  // namespace resize_fix
