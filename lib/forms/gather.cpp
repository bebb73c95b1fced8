//   Resize<nearest>(x, 1.5)  ->  Gather(x, [0,0,1,2,2,3])
//
// Applies where every output reads one input.

#include "lib/forms/axis_tables.h"

namespace resize_fix {

static Variants gather(const Problem& problem) {
  const auto addSteps = [](Plan& plan, const AxisTable& table) {
    return addGathers(plan, plan.result(), table);
  };
  return axisByAxis(problem, Tables::OnlyPick, addSteps, "replace it by one Gather per axis",
                    waysToGather());
}

const RuleInfo rules::kGather{
    .rule = Rule::Gather,
    .code = "RF607",
    .name = "gather",
    .severity = Severity::Note,
    .summary = "Replacement: one Gather per axis, where inputs are only copied",
    .explanation = R"(
Exact for every type. The resized axes must be static.)",
    .example = {.options = "--target no-resize", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,6,6] y)
<int64[4] sizes = {1, 3, 6, 6}> {
  y = Resize(x, "", "", sizes)
})onnx"}};

const FormInfo forms::kGather{.rule = Rule::Gather, .propose = gather, .madeOf = Form::Gather};

}  // namespace resize_fix
