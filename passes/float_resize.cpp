//   Q -> DQ -> Resize -> Q -> DQ  ->  Resize
#include "lib/analysis/dropped_pairs.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kFloatResize{
    .rule = Rule::FloatResize,
    .code = "RF404",
    .name = "float-resize",
    .severity = Severity::Note,
    .summary = "The Q/DQ pairs around an interpolating Resize were deleted on request",
    .explanation = R"(
`--qdq float` runs the node at full precision, which moves its outputs by about one quantization step. Quantizers fold a
Relu or Clip into a pair whose range starts at 0; such a pair leaves a Clip behind.)",
    .example = {.options = "--qdq float", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}, float step = {0.01}, uint8 zero = {0}, float finer = {0.005}> {
  q = QuantizeLinear(x, step, zero)
  data = DequantizeLinear(q, step, zero)
  large = Resize<mode = "linear">(data, "", scales)
  r = QuantizeLinear(large, finer, zero)
  y = DequantizeLinear(r, finer, zero)
})onnx"}};

namespace {

// The float that a Q was given. A quantizer drops a Relu or Clip in front of a Q whose range
// starts at 0, so that range must be kept.
Operand unquantized(const Site& site, const Node& quantize) {
  const Value* source = quantize.input(0);
  const auto parameters = parametersOf(site.graph, quantize);
  const Node* maker = source->producer;
  if (!parameters || maker == nullptr || maker->isDequantize() ||
      maker->is({"Relu", "Clip", "Sigmoid"}))
    return source;
  const auto [lowest, highest] = rangeOf(parameters->type);
  if (parameters->zeroPoint != lowest) return source;
  const double top = (highest - lowest) * parameters->scale;
  if (site.node.opset < 11)
    return Operand::op("Clip", {source}, {{"min", 0.0F}, {"max", static_cast<float>(top)}});
  const ElementType type = site.graph.facts(*source).type;
  return Operand::op("Clip", {source, Operand::constant(Constant::scalar(type, 0), "min"),
                              Operand::constant(Constant::scalar(type, top), "max")});
}

}  // namespace

Diagnostics deleteQdqPairs(const Site& site) {
  if (site.qdq() != QdqOption::Float) return {};
  const Graph& graph = site.graph;
  const Node& resize = site.node;
  const Node* barrier = isBarrier(resize.input(0)->producer) ? resize.input(0)->producer : nullptr;
  const Node* dequantize = (barrier != nullptr ? barrier : &resize)->input(0)->producer;
  if (dequantize != nullptr && !dequantize->isDequantize()) dequantize = nullptr;
  const Node* before = dequantize != nullptr ? dequantize->input(0)->producer : nullptr;
  if (before != nullptr && !before->isQuantize()) before = nullptr;
  const auto inputParameters =
      dequantize != nullptr ? parametersOf(graph, *dequantize) : std::nullopt;
  Edits edits;
  if (before != nullptr)
    edits.emplace_back(edit::Rewire::of(resize, 0, unquantized(site, *before)));
  for (const auto& [quantize, input] : resize.output()->uses) {
    if (!quantize->isQuantize() || input != 0) continue;
    const Operand result = parametersOf(graph, *quantize) == inputParameters
                               ? resize.output()
                               : unquantized(site, *quantize);
    for (const Use& use : quantize->output()->uses) {
      if (use.node->isDequantize() && use.input == 0 &&
          !(use.node->output()->uses.empty() && use.node->output()->outputOf.empty()))
        edits.emplace_back(edit::Substitute{use.node->output(), result});
    }
  }
  if (edits.empty()) return {};
  return (wouldDropPairs(graph, resize)
              ? site.flag(Rule::DroppedQdq,
                          "ONNX Runtime would drop its DQ and Q, and interpolate in 8 bits")
              : site.flag(Rule::FloatResize, "the Resize interpolates between Q/DQ pairs"))
      .fix({.kind = FixKind::Repair,
            .action = "delete the pairs, as '--qdq=float' asks; outputs move by about one "
                      "quantization step",
            .intent = Intent::Unquantized},
           edits);
}

}  // namespace resize_fix
