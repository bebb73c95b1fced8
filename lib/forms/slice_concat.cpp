//   Resize<nearest>(x, 1.5)  ->  Concat(x[0:1], x[0:3], x[2:4])
//
// This does what the replacement `gather` does, for backends that have no Gather.

#include "lib/forms/axis_tables.h"

namespace resize_fix {

static Variants sliceConcat(const Problem& problem) {
  const auto addSteps = [](Plan& plan, const AxisTable& table) {
    return addSlices(plan, table.axis, table.firstInputs());
  };
  return axisByAxis(problem, Tables::OnlyPick, addSteps, "replace it by Slice and Concat");
}

const RuleInfo rules::kSliceConcat{
    .rule = Rule::SliceConcat,
    .code = "RF611",
    .name = "slice-concat",
    .severity = Severity::Note,
    .summary = "Replacement: Slice and Concat, where inputs are only copied",
    .explanation = R"(
For backends without Gather. Each run of adjacent inputs is one Slice, so an axis may have at most 1,024
runs. The resized axes must be static.)",
    .example = {.options = "--target no-resize --ignore gather", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,3] x) => (float[1,1,4] y)
<int64[3] sizes = {1, 1, 4}> {
  y = Resize(x, "", "", sizes)
})onnx"}};

const FormInfo forms::kSliceConcat{
    .rule = Rule::SliceConcat, .propose = sliceConcat, .madeOf = Form::Slice};

}  // namespace resize_fix
