//   the mean of inputs 0-2, 2-4 and 4-6  ->  AveragePool(x, kernel_shape = 3, strides = 2)
//
// Applies to an interpolation without a Resize whose windows are equally wide and evenly spaced.

#include "lib/forms/axis_tables.h"

namespace resize_fix {

static Variants averagePool(const Problem& problem) {
  const Resize& resize = problem.resize;
  if (!resize.kernel.quirks.isListed) return declined("it replaces no Resize");
  if (resize.rank() != 4 || !resize.keeps(0) || !resize.keeps(1) || !resize.span(2) ||
      !resize.span(3))
    return declined("it does not pool a static image");
  // The first two outputs give the window and the stride; the gate checks the others.
  op::AveragePool pool;
  for (const size_t axis : {size_t{2}, size_t{3}}) {
    const std::vector<Row> rows = AxisTable::of(resize, axis).rows;
    pool.kernel.push_back(std::ssize(rows[0].weights));
    pool.strides.push_back(rows.size() > 1 ? rows[1].first - rows[0].first : pool.kernel.back());
  }
  if (std::ranges::min(pool.strides) < 1 || std::ranges::max(pool.kernel) == 1)
    return declined("its outputs are no means of separate windows");
  Plan plan = Plan::startOf(resize);
  plan.then(pool);
  return only(plan, "replace it by one AveragePool");
}

const RuleInfo rules::kAveragePool{
    .rule = Rule::AveragePool,
    .code = "RF613",
    .name = "average-pool",
    .severity = Severity::Note,
    .summary = "Replacement: AveragePool, for an interpolation that is written without a Resize",
    .explanation = R"(
Adaptive pooling and `area` often have windows of one size at a fixed stride, even where the input is no
multiple of the output. The image must be static.)",
    .example = {.options = "--target ncnn --select average-pool", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,6,4] x) => (float[1,3,2,4] y)
<int64[2] first = {0, 3}, int64[2] second = {1, 4}, int64[2] third = {2, 5}, float three = {3}> {
  a = Gather<axis = 2>(x, first)
  b = Gather<axis = 2>(x, second)
  c = Gather<axis = 2>(x, third)
  two = Add(a, b)
  sum = Add(two, c)
  y = Div(sum, three)
})onnx"}};

const FormInfo forms::kAveragePool{.rule = Rule::AveragePool, .propose = averagePool};

}  // namespace resize_fix
