//   Resize<linear>(x)  ->  Gather(x, lower) * weights + Gather(x, upper) * (1 - weights)
//
// One term for each tap, so its size grows only with the output's dimension.

#include <cmath>

#include "lib/forms/axis_tables.h"
#include "lib/forms/layouts.h"

namespace resize_fix {

bool addGathers(Plan& plan, StepId data, const AxisTable& table,
                const std::optional<Quantization>& quantization) {
  // Each row's taps, lightest first: quantized partial sums then stay small, on a fine grid.
  const size_t taps = table.taps();
  std::vector<Integers> indices(taps);
  std::vector<Numbers> weights(taps);
  std::vector<std::pair<double, int64_t>> sorted;
  for (const Row& row : table.rows) {
    sorted.assign(taps - row.weights.size(), {0, row.first});
    for (int64_t input = row.first; input < row.end(); ++input)
      sorted.emplace_back(row.weightOf(input), input);
    std::ranges::stable_sort(sorted, {}, [](const auto& tap) { return std::abs(tap.first); });
    for (size_t tap = 0; tap < taps; ++tap) {
      weights[tap].push_back(sorted[tap].first);
      // A tap with a weight of 0 reads the same input as the heaviest tap, so that an infinity in
      // another input cannot reach the output.
      indices[tap].push_back(sorted[tap].first == 0 ? sorted.back().second : sorted[tap].second);
    }
  }

  const ElementType type = plan.steps[data].type;
  const Integers along =
      shapeAlong(table.axis, plan.steps[data].shape.size(), std::ssize(table.rows));
  const auto read = [&](size_t tap) {
    return plan.add(op::Gather{table.axis}, {data, plan.add(Constant::integers(indices[tap]))});
  };
  const auto weigh = [&](size_t tap) {
    return plan.then(op::Elementwise{"Mul"}, Constant{type, along, weights[tap]});
  };

  if (quantization && taps == 2 && std::ranges::min(weights[0]) >= 0) {
    // near + weight * (far - near), with weights up to 1/2. The correction is a multiple of the
    // data's own quantization step, so the last Add does not round.
    const Grid& grid = quantization->input;
    const double width = grid.bounds().high - grid.bounds().low;
    const StepId near = read(1);
    plan.add(op::Elementwise{"Sub"}, {read(0), near});
    plan.steps.back().bounds = {-width - grid.scale, width - grid.scale};
    weigh(0);
    plan.steps.back().bounds = {(-width - grid.scale) / 2, (width - grid.scale) / 2};
    plan.add(op::Elementwise{"Add"}, {near, plan.result()});
    return true;
  }
  for (size_t tap = 0; tap < taps; ++tap) {
    const StepId sum = plan.result();
    read(tap);
    if (taps > 1) weigh(tap);
    if (tap > 0) plan.add(op::Elementwise{"Add"}, {sum, plan.result()});
  }
  return true;
}

std::vector<AxisSteps> waysToGather() {
  std::vector<AxisSteps> ways;
  for (const Layout layout : {Layout::AsItIs, Layout::BeforeLast, Layout::First}) {
    ways.emplace_back([layout](Plan& plan, AxisTable table) {
      if (layout != Layout::AsItIs && !moves(layout, table.axis, plan.steps.back().shape.size()))
        return false;
      inLayout(plan, plan.result(), table.axis, layout, [&](StepId data, size_t axis) {
        table.axis = axis;
        addGathers(plan, data, table);
        return plan.result();
      });
      return true;
    });
  }
  return ways;
}

static Variants weightedGather(const Problem& problem) {
  const auto addSteps = [&](Plan& plan, const AxisTable& table) {
    // After a cubic axis, the data no longer fits its own grid.
    const bool overshoots = problem.resize.kernel.mode == Mode::Cubic;
    return addGathers(plan, plan.result(), table, overshoots ? std::nullopt : problem.quantization);
  };
  return axisByAxis(problem, Tables::Interpolate, addSteps, "replace it by Gather, Mul and Add",
                    waysToGather());
}

const RuleInfo rules::kWeightedGather{.rule = Rule::WeightedGather,
                                      .code = "RF608",
                                      .name = "weighted-gather",
                                      .severity = Severity::Note,
                                      .summary = "Replacement: Gather, Mul and Add for each tap",
                                      .explanation = R"(
Its size grows only with the output size, so it suits axes of any size. The resized axes must be
static. Integer data is interpolated in floating point and rounded to the nearest, as onnx's reference
does; ONNX Runtime's own Resize truncates.)",
                                      .example = {.options = "--target no-resize", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,4] x) => (float[1,1,6] y)
<int64[3] sizes = {1, 1, 6}> {
  y = Resize<mode = "linear">(x, "", "", sizes)
})onnx"}};

const FormInfo forms::kWeightedGather{
    .rule = Rule::WeightedGather, .propose = weightedGather, .madeOf = Form::Gather};

}  // namespace resize_fix
