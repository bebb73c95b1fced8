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
`target-refuses`.)"};

}  // namespace resize_fix
