//   Resize(x, [1,1,2,3])  ->  Resize(Resize(x, [1,1,1,3]), [1,1,2,1])
//
// Each axis is sampled independently, so each can have a Resize with its own attributes.

#include "lib/forms/axis_tables.h"

namespace resize_fix {

static Variants splitAxes(const Problem& problem) {
  const auto plain = detached(problem.resize);
  if (!plain) return declined("the scales, sizes or roi are known only at run time");
  const std::vector<size_t> axes = cheapestOrder(*plain);
  if (axes.size() < 2) return declined("it changes only one axis");
  if (problem.quantization && plain->kernel.mode == Mode::Cubic)
    return declined("the grid between two axes would cut off a cubic's overshoot");
  // Above rank 4, a target may accept a Resize alone, but not among other operations.
  for (const size_t highestRank : {plain->rank(), size_t{4}}) {
    Plan plan = Plan::startOf(*plain);
    Terms shape = plain->inputShape();
    for (const size_t axis : axes) {
      Resize single = *plain;
      for (size_t other = 0; other < single.rank(); ++other) {
        if (other != axis) single.axes[other] = keptAxis(single, shape[other]);
      }
      shape[axis] = plain->outputLength(axis);
      const auto part = findWrapped(problem, single, std::max<size_t>(highestRank, 4));
      if (!part) return declined("no Resize for axis {} alone suits the targets", axis);
      plan.append(*part);
    }
    if (plain->rank() <= 4 || problem.passes(*plain, plan))
      return only(plan, fmt::format("resize one axis at a time, with {} nodes", axes.size()));
  }
  return declined("one Resize per axis does not suit the targets");
}

const RuleInfo rules::kSplitAxes{
    .rule = Rule::SplitAxes,
    .code = "RF603",
    .name = "split-axes",
    .severity = Severity::Note,
    .summary = "Replacement: one Resize per axis",
    .explanation = R"(
Each axis gets attributes of its own, at rank 4 if the backend needs that.)",
    .example = {.options = "--target ort-cpu --select split-axes", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,2,3,3,3] x) => (float[1,2,6,6,6] y)
<float[5] scales = {1, 1, 2, 2, 2}> {
  y = Resize<mode = "cubic">(x, "", scales)
})onnx"}};

const FormInfo forms::kSplitAxes{
    .rule = Rule::SplitAxes, .propose = splitAxes, .keepsResize = true};

}  // namespace resize_fix
