//   Resize<nearest>(x, 1/3)  ->  Slice(x, starts = 0, steps = 3)
//
// Applies where every output reads one input, and those inputs are evenly spaced.

#include "lib/forms/axis_tables.h"
#include "lib/forms/filter.h"

namespace resize_fix {
namespace {

std::optional<op::Slice> sliceOf(const Resize& resize, size_t axis) {
  const auto table = resize.table(axis);
  if (!table) {
    const auto filter = Filter::of(resize, axis);
    if (!filter || filter->up != 1 || filter->taps() != 1) return std::nullopt;
    return everyPeriod(axis, filter->first, filter->down);
  }
  // The first two outputs give the stride; the gate checks the others.
  Row first;
  Row second;
  table->fill(0, first);
  table->fill(std::min<int64_t>(1, table->size() - 1), second);
  const int64_t step = table->size() > 1 ? second.first - first.first : 1;
  const int64_t end = first.first + step * (table->size() - 1) + 1;
  if (first.weights.size() != 1 || second.weights.size() != 1 || step < 1 ||
      end > table->span().input)
    return std::nullopt;
  return op::Slice{axis, first.first, end, step};
}

}  // namespace

static Variants stridedSlice(const Problem& problem) {
  Plan plan = Plan::startOf(problem.resize);
  for (const size_t axis : problem.resize.changedAxes()) {
    const auto slice = sliceOf(problem.resize, axis);
    if (!slice) return declined("axis {} does not read evenly spaced inputs", axis);
    plan.then(*slice);
  }
  if (plan.result() == 0) return declined("no axis is known to change");
  return only(plan, "replace it by one Slice per axis");
}

const RuleInfo rules::kSlice{
    .rule = Rule::Slice,
    .code = "RF604",
    .name = "slice",
    .severity = Severity::Note,
    .summary = "Replacement: Slice, where inputs are copied at a fixed stride",
    .explanation = R"(
Works on dynamic dimensions for factors of 1/k, down to 1/16.)",
    .example = {.options = "--target no-resize", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,2,2] y)
<float[4] scales = {1, 1, 0.5, 0.5}> {
  y = Resize(x, "", scales)
})onnx"}};

const FormInfo forms::kSlice{.rule = Rule::Slice, .propose = stridedSlice, .madeOf = Form::Slice};

}  // namespace resize_fix
