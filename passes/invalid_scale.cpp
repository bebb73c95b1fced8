// The scales themselves are checked together with the sizes, in invalid_size.cpp.
#include <cmath>

#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kInvalidScale{
    .rule = Rule::InvalidScale,
    .code = "RF304",
    .name = "invalid-scale",
    .severity = Severity::Error,
    .summary = "A scale is zero, negative, not finite, or gives no usable size",
    .explanation = R"(
It is repaired as an invalid size is: 0 or -1 on the batch or channel axis becomes 1, and elsewhere a
shape must show the dimension.)",
    .cures = {"Scale value should be greater than 0."},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {-1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

Diagnostics checkFiniteRoi(const Site& site) {
  const auto resize = site.read();
  for (size_t axis = 0; resize && resize->roi != nullptr && axis < resize->rank(); ++axis) {
    for (const Term& bound : {resize->axes[axis].roiStart, resize->axes[axis].roiEnd}) {
      if (bound.isConstant() && !std::isfinite(bound.factor))
        return site.flag(Rule::InvalidScale, "roi '{}', from {}, holds {}", resize->roi->name,
                         describeMaker(*resize->roi), bound.factor);
    }
  }
  return {};
}

}  // namespace resize_fix
