//   DQ -> Max(x, x) -> Resize  ->  DQ -> Resize
#include "lib/analysis/dropped_pairs.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kNeedlessBarrier{.rule = Rule::NeedlessBarrier,
                                       .code = "RF403",
                                       .name = "needless-barrier",
                                       .severity = Severity::Note,
                                       .summary = "A barrier from `dropped-qdq` is not wanted here",
                                       .explanation = R"(
With `--qdq keep`, the default for most targets, the `Max(x, x)` is removed again, so that the backend
sees a quantized Resize.)",
                                       .example = {.options = "--qdq keep", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}, float step = {0.01}, uint8 zero = {0}> {
  q = QuantizeLinear(x, step, zero)
  data = DequantizeLinear(q, step, zero)
  same = Max(data, data)
  large = Resize<mode = "linear">(same, "", scales)
  r = QuantizeLinear(large, step, zero)
  y = DequantizeLinear(r, step, zero)
})onnx"}};

Diagnostics checkNeedlessBarrier(const Site& site) {
  const Node* barrier = site.qdq() == QdqOption::Keep ? site.node.input(0)->producer : nullptr;
  if (!isBarrier(barrier) || dequantizeBefore(site.graph, *barrier) == nullptr) return {};
  return site
      .flag(Rule::NeedlessBarrier, "{} hides the DequantizeLinear from the Resize",
            barrier->label())
      .fix(FixKind::Exact, "remove that node", edit::Rewire::of(site.node, 0, barrier->input(0)));
}

}  // namespace resize_fix
