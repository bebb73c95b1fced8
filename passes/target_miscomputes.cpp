// The check is that of target_refuses.cpp.
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kTargetMiscomputes{
    .rule = Rule::TargetMiscomputes,
    .code = "RF503",
    .name = "target-miscomputes",
    .severity = Severity::Warning,
    .summary = "The target runs the node and gets other values",
    .explanation = R"(
The backend ignores an attribute, samples with output size over input size in place of the scale, or rounds
a tie the other way. The finding shows the first outputs that differ. The node is rewritten as for
`target-refuses`.)",
    .example = {.options = "--target qnn-htp", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int64[4] sizes = {1, 3, 8, 8}> {
  y = Resize<nearest_mode = "floor">(x, "", "", sizes)
})onnx"}};

}  // namespace resize_fix
