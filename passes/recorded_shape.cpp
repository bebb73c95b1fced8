#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kRecordedShape{.rule = Rule::RecordedShape,
                                     .code = "RF509",
                                     .name = "recorded-shape",
                                     .severity = Severity::Note,
                                     .summary = "The node's shape is known only from a value_info",
                                     .explanation = R"(
The tool cannot work out what a custom operator gives. If the model's inputs are static, it takes the declared
shape of that operator's output, and each finding that rests on it says so. A node that the
target takes as it stands is not tidied on that basis. After `--input-shape`,
a declared shape that the pinned dimensions do not
bear out is taken for the exporter's example, and cleared.)",
                                     .example = {.options = "--target openvino", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19, "custom" : 1]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int64[4] sizes = {1, 3, 8, 8}, float[1,3,4,4] filtered> {
  filtered = custom.Filter(x)
  y = Resize(filtered, "", "", sizes)
})onnx"}};

Diagnostics checkRecordedShape(const Site& site) {
  if (site.options().onlySurveys || site.targets().isGeneric() || site.record() == nullptr ||
      site.hasOpenFault())
    return {};
  const auto resize = site.readRunnable();
  if (!resize) return {};
  return site.flag(Rule::RecordedShape, "the Resize suits the targets for an input of {}",
                   describe(resize->inputShape()));
}

}  // namespace resize_fix
