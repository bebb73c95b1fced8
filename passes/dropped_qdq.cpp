//   DQ -> Resize<linear> -> Q   ->   DQ -> Max(x, x) -> Resize<linear> -> Q
//
// ONNX Runtime drops a DQ and Q with equal parameters and interpolates in 8 bits. Max(x, x) hides
// the pattern and changes no value. Identity and Mul by 1 are optimized away, and deleting a pair
// or nudging a scale moves outputs.
#include "lib/analysis/dropped_pairs.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kDroppedQdq{.rule = Rule::DroppedQdq,
                                  .code = "RF402",
                                  .name = "dropped-qdq",
                                  .severity = Severity::Warning,
                                  .summary = "ONNX Runtime would interpolate in 8 bits",
                                  .explanation = R"(
Up to at least 1.26, ONNX Runtime's optimizer drops a DequantizeLinear and QuantizeLinear with equal
parameters around any Resize. Linear mode then truncates, and gives 0,0,0,1 for 0,0,1,1; cubic fails.
`--qdq exact` puts `Max(x, x)` before the Resize, which breaks the pattern and changes no value. An NPU
needs the pattern: name its `--target`, or pass `--qdq keep`.)",
                                  .cures = {"Tensor type mismatch"},
                                  .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}, float step = {0.01}, uint8 zero = {0}> {
  q = QuantizeLinear(x, step, zero)
  data = DequantizeLinear(q, step, zero)
  large = Resize<mode = "linear">(data, "", scales)
  r = QuantizeLinear(large, step, zero)
  y = DequantizeLinear(r, step, zero)
})onnx"}};

Diagnostics checkDroppedQdq(const Site& site) {
  const Node& node = site.node;
  if (site.qdq().value_or(QdqOption::Keep) == QdqOption::Keep || !node.is({"Resize"}) ||
      !wouldDropPairs(site.graph, node))
    return {};
  return site
      .flag(Rule::DroppedQdq,
            "ONNX Runtime up to 1.26 would drop its DQ and Q, and interpolate in 8 bits")
      .help(
          "for an NPU, which needs the DQ next to the Resize, name it with '--target' (such as "
          "qnn-htp)")
      .fix(FixKind::Exact,
           "put Max(x, x) before the Resize, which hides the pattern and changes no value",
           edit::Rewire::of(node, 0, Operand::op("Max", {node.input(0), node.input(0)})));
}

}  // namespace resize_fix
