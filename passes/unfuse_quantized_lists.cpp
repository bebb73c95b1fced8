//   Resize(x, "", DQ(QLinearConcat(a, b)))  ->  Resize(x, "", Concat(DQ(a), DQ(b)))
//
// A quantizer's QOperator format hides the Q/DQ pairs that fold-quantized-scales looks for.
#include <algorithm>

#include "lib/analysis/upstream.h"
#include "lib/graph/builder.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// Of an operator that works on quantized lists, the one that it stands for, with a DQ in front of
// each operand. Null for any other.
const Value* inFloatingPoint(Graph& graph, const Node& dequantize) {
  const Node* node = dequantize.input(0) != nullptr ? dequantize.input(0)->producer : nullptr;
  if (node == nullptr || node->input(0) == nullptr || node->output() == nullptr ||
      std::ranges::count(dequantize.inputs, nullptr) > 0 ||
      graph.facts(*dequantize.input(0)).numbers())
    return nullptr;
  const auto dequantized = [&](const Value* integers, const Value* scale, const Value* zero) {
    return graph.addNodeLike(dequantize, *dequantize.proto, {integers, scale, zero}, 1).output();
  };
  if (node->is({"Reshape", "Gather", "Slice", "Squeeze", "Unsqueeze"})) {
    Values inputs(node->inputs.begin(), node->inputs.end());
    if (graph.facts(*dequantize.input(1)).elementCount() != 1) return nullptr;
    inputs[0] = dequantized(inputs[0], dequantize.input(1), dequantize.input(2));
    return graph.addNodeLike(dequantize, *node->proto, inputs, 1).output();
  }
  const bool joins = node->op() == "QLinearConcat";
  if (node->domain() != "com.microsoft" ||
      !(joins || node->op() == "QLinearAdd" || node->op() == "QLinearMul"))
    return nullptr;
  // Each operand comes with its scale and zero point; a Concat's come after those of its output.
  const size_t end = joins ? node->inputs.size() : 6;
  Values operands;
  for (size_t first = joins ? 2 : 0; first < end; first += 3) {
    if (node->input(first) == nullptr || node->input(first + 1) == nullptr) return nullptr;
    operands.push_back(
        dequantized(node->input(first), node->input(first + 1), node->input(first + 2)));
  }
  if (operands.empty()) return nullptr;
  Builder builder(graph, dequantize);
  return joins ? builder.op("Concat", operands,
                            {{"axis", node->attribute<int64_t>("axis").value_or(0)}})
               : builder.op(node->op() == "QLinearAdd" ? "Add" : "Mul", operands);
}

void unfuseOperators(const Site& site, size_t slot) {
  for (int round = 0; round < 16; ++round) {
    const size_t before = site.graph.editCount();
    for (const Value* value : upstreamOf({site.node.input(slot)}, isComputedFromValues)) {
      const Node* node = value->producer;
      // The quantization of an activation is the model's own business.
      if (node == nullptr || node->removed || !node->isDequantize() || !value->outputOf.empty() ||
          site.graph.facts(*value).shape.value_or(Terms()).size() > 1)
        continue;
      const Value* plain = inFloatingPoint(site.graph, *node);
      if (plain == nullptr) continue;
      std::ignore = site.flag(Rule::QuantizedScales, "its input '{}' is computed by {}, quantized",
                              site.node.input(slot)->name, node->input(0)->producer->label())
                        .fix(FixKind::Repair, "do that in floating point");
      site.graph.replace(*node, {plain});
    }
    if (site.graph.editCount() == before) return;
  }
}

}  // namespace

void unfuseQuantizedLists(const Site& site) {
  if (!site.options().rules.includes(Rule::QuantizedScales)) return;
  for (size_t slot = 1; slot < site.node.inputs.size(); ++slot) unfuseOperators(site, slot);
}

}  // namespace resize_fix
