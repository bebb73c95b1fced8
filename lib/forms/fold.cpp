//   Resize(constant, 2)  ->  a constant of twice the size
//
// This replacement needs the data, which a Problem does not hold, so Search::fold and Gate::fold
// make its plan.
#include "lib/forms/forms.h"

namespace resize_fix {

static Variants needsData(const Problem& /*problem*/) {
  return declined("it needs the data");
}

const RuleInfo rules::kFold{
    .rule = Rule::Fold,
    .code = "RF612",
    .name = "fold",
    .severity = Severity::Note,
    .summary = "Replacement: the output itself, where the data is a constant",
    .explanation = R"(
It is tried directly after `respell`, on finite data that the file stores, also behind a Reshape, Transpose,
Slice, DequantizeLinear or the like. Neither the data nor the output may have more than 4,194,304 elements.)",
    .example = {.options = "--target no-resize", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,4] x) => (float[1,1,4] sum)
<float[1,1,2] table = {0, 4}, int64[3] sizes = {1, 1, 4}> {
  y = Resize<mode = "linear">(table, "", "", sizes)
  sum = Add(x, y)
})onnx"}};

const FormInfo forms::kFold{.rule = Rule::Fold, .propose = needsData};

}  // namespace resize_fix
