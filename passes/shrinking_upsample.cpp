//   opset 9:  Upsample(x, [1,1,0.5,0.5])  ->  opset 10:  Resize(x, [1,1,0.5,0.5])
#include <algorithm>

#include "lib/gate/convert.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kShrinkingUpsample{
    .rule = Rule::ShrinkingUpsample,
    .code = "RF107",
    .name = "shrinking-upsample",
    .severity = Severity::Error,
    .summary = "An Upsample has a scale below 1",
    .explanation = R"(
Upsample can only enlarge. The model is raised to opset 10, whose Resize can shrink.)",
    .cures = {"Scale value should be greater than or equal to 1."},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 9]>
example (float[1,3,4,4] x) => (float[1,3,2,2] y)
<float[4] scales = {1, 1, 0.5, 0.5}> {
  y = Upsample<mode = "linear">(x, scales)
})onnx"}};

Diagnostics checkShrinkingUpsample(const Site& site) {
  const auto resize = site.node.opset < 10 ? site.read() : std::nullopt;
  const auto shrinks = [](const Axis& axis) {
    return axis.scaleOrSize.isConstant() && axis.scaleOrSize.factor < 1;
  };
  if (!resize || !resize->isRunnable() || std::ranges::none_of(resize->axes, shrinks)) return {};
  return fitToOpset(
      site, *resize,
      site.flag(Rule::ShrinkingUpsample, "Upsample cannot shrink, but it has scales {}",
                describe(resize->scalesOrSizes())),
      firstOpsetFor(resize->kernel));
}

}  // namespace resize_fix
