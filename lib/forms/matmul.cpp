//   Resize<linear>(x)  ->  MatMul(x, the table as a dense matrix)
//
// Each axis is swapped with the last for its MatMul. For a dynamic one, the graph computes the
// matrix.

#include "lib/forms/axis_tables.h"
#include "lib/forms/computed_axes.h"

namespace resize_fix {
namespace {

// A matrix costs one multiplication an input for each output, so only short axes get one.
constexpr int64_t kLongestAxis = 512;
constexpr int64_t kLargestMatrix = int64_t{1} << 22;

StepId multiply(Plan& plan, StepId data, size_t axis, StepId matrix) {
  const op::Transpose swap{swapWithLast(axis, plan.steps[data].shape.size())};
  const bool swaps = !std::ranges::is_sorted(swap.perm);
  const StepId product = plan.add(op::MatMul(), {swaps ? plan.add(swap, {data}) : data, matrix});
  return swaps ? plan.add(swap, {product}) : product;
}

StepId addComputedMatMul(Plan& plan, StepId data, size_t axis, const ComputedTable& table) {
  const ElementType type = plan.steps[data].type;
  const auto [inputs, weights] = table.allTaps();
  const op::Reshape byTap{{0, 1, -1}};
  const Number column = table.allInputs().then(op::Reshape{{-1, 1}});
  // [taps, inputs, outputs]
  const Number reads = inputs.then(byTap).with("Equal", column).as(type);
  return multiply(plan, data, axis,
                  (reads * weights.as(type).then(byTap)).then(op::ReduceSum()).step());
}

bool addMatMul(Plan& plan, const AxisTable& table) {
  if (table.taps() == 1) return addGathers(plan, plan.result(), table);
  const int64_t outputs = std::ssize(table.rows);
  const bool denseAnyway = static_cast<int64_t>(table.taps()) * 8 >= table.inputLength;
  if ((table.inputLength > kLongestAxis && !denseAnyway) ||
      table.inputLength * outputs > kLargestMatrix)
    return false;
  Constant matrix{plan.steps.back().type,
                  {table.inputLength, outputs},
                  Numbers(static_cast<size_t>(table.inputLength * outputs))};
  for (int64_t output = 0; const Row& row : table.rows) {
    for (int64_t i = row.first; i < row.end(); ++i)
      matrix.values[static_cast<size_t>(i * outputs + output)] = row.weightOf(i);
    ++output;
  }
  const StepId data = plan.result();
  multiply(plan, data, table.axis, plan.add(std::move(matrix)));
  return true;
}

}  // namespace

Variants matMul(const Problem& problem) {
  if (!problem.resize.hasTables() && problem.resize.kernel.mode != Mode::Nearest)
    return computedAxisByAxis(problem, addComputedMatMul,
                              "replace it by one MatMul an axis, with a matrix that the graph "
                              "computes, which grows with the square of the length");
  return axisByAxis(problem.resize, Tables::Interpolate, addMatMul,
                    "replace it by one MatMul an axis");
}

}  // namespace resize_fix
