//   Resize(x, "", DQ(Q([1,1,2,2])))  ->  Resize(x, "", [1,1,2,2])
//
// Folding the pair would give [0.996,0.996,2,2], so the floats are taken from before it.
#include <algorithm>

#include "lib/analysis/chain.h"
#include "lib/analysis/quantized_chain.h"
#include "lib/analysis/stored_data.h"
#include "lib/analysis/what_if.h"
#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "lib/resize/recover_scales.h"
#include "lib/support/limits.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kQuantizedScales{
    .rule = Rule::QuantizedScales,
    .code = "RF201",
    .name = "quantized-scales",
    .severity = Severity::Error,
    .summary = "Scales, sizes or roi pass through quantization",
    .explanation = R"(
After QuantizeLinear and DequantizeLinear a scale of 1 is 0.996 or 1.00002. Linear mode then refuses to
run; nearest mode runs and drops a channel or a row. Folding the pair would keep the damage, so the fix
takes the floats from before it, and leaves the pair to its other consumers. Quantized operators in the chain,
such as QLinearConcat, are computed in floating point again.

Where only integers are stored, each scale becomes the only multiple of 1/4 within half a quantization step, or the
simplest value that gives a declared or neighbouring shape. Anything else is an unsafe fix. A
QuantizeLinear and a DequantizeLinear with different parameters are no pair: the integers between them count as stored.)",
    .cures = {"'Linear' mode only supports:",
              "Input channels C is not equal to kernel channels * group."},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] factors = {1, 1, 2, 2}, float step = {0.00784314}, uint8 zero = {0}> {
  integers = QuantizeLinear(factors, step, zero)
  scales = DequantizeLinear(integers, step, zero)
  y = Resize<mode = "linear">(x, "", scales)
})onnx"}};

namespace {

// A quantizer's QOperator format hides the Q/DQ pairs. Returns the float operator that is
// equivalent to one on quantized lists, with a DQ in front of each operand: Concat(DQ(a), DQ(b))
// for DQ(QLinearConcat).
std::optional<Operand> inFloatingPoint(const Graph& graph, const Node& dequantize) {
  const Node* node = dequantize.input(0) != nullptr ? dequantize.input(0)->producer : nullptr;
  if (node == nullptr || node->input(0) == nullptr || node->output() == nullptr ||
      std::ranges::count(dequantize.inputs, nullptr) > 0 ||
      graph.facts(*dequantize.input(0)).numbers())
    return std::nullopt;
  const auto dequantized = [&](const Value* integers, const Value* scale, const Value* zero) {
    return Operand::like(dequantize, {integers, scale, zero});
  };
  if (node->is({"Reshape", "Gather", "Slice", "Squeeze", "Unsqueeze"})) {
    std::vector<Operand> inputs = operandsOf(*node);
    if (graph.facts(*dequantize.input(1)).elementCount() != 1) return std::nullopt;
    inputs[0] = dequantized(node->input(0), dequantize.input(1), dequantize.input(2));
    return Operand::like(*node, inputs);
  }
  const bool joins = node->op() == "QLinearConcat";
  if (node->domain() != "com.microsoft" ||
      !(joins || node->op() == "QLinearAdd" || node->op() == "QLinearMul"))
    return std::nullopt;
  // Each operand comes with its scale and zero point; a Concat's come after those of its output.
  const size_t end = joins ? node->inputs.size() : 6;
  std::vector<Operand> operands;
  for (size_t first = joins ? 2 : 0; first < end; first += 3) {
    if (node->input(first) == nullptr || node->input(first + 1) == nullptr) return std::nullopt;
    operands.push_back(
        dequantized(node->input(first), node->input(first + 1), node->input(first + 2)));
  }
  if (operands.empty()) return std::nullopt;
  return joins ? Operand::op("Concat", operands,
                             {{"axis", node->attribute<int64_t>("axis").value_or(0)}})
               : Operand::op(node->op() == "QLinearAdd" ? "Add" : "Mul", operands);
}

Diagnostics unfuse(const Site& site, const Value& list) {
  for (const Value* value : chainOf({&list})) {
    const Node* node = value->producer;
    // The quantization of an activation is intended, so we leave it alone.
    if (node == nullptr || !node->isDequantize() || !value->outputOf.empty() ||
        site.graph.facts(*value).shape.value_or(Terms()).size() > 1)
      continue;
    if (const auto plain = inFloatingPoint(site.graph, *node))
      return site
          .flag(Rule::QuantizedScales, "the input '{}' is computed by {}, quantized", list.name,
                node->input(0)->producer->label())
          .fix(FixKind::Repair, "do that in floating point", edit::Substitute{value, *plain});
  }
  return {};
}

using Pick = QuantizedChain::Pick;

// Each element's interval, through whatever joins and reorders the stored values.
std::optional<std::vector<Interval>> intervalsOf(const QuantizedChain& chain) {
  const auto lows = chain.evaluate(Pick::Low).numbers();
  const auto highs = chain.evaluate(Pick::High).numbers();
  if (!lows || !highs || lows->size() != highs->size()) return std::nullopt;
  std::vector<Interval> intervals;
  intervals.reserve(lows->size());
  for (size_t i = 0; i < lows->size(); ++i)
    intervals.push_back({std::min((*lows)[i], (*highs)[i]), std::max((*lows)[i], (*highs)[i])});
  return intervals;
}

// Stored integers that are also inputs hide the damage until their defaults are looked at.
Diagnostics checkQuantizedDefaults(const Site& site, const Value& list, const char* role) {
  const Values defaults = overridablesBehind(site.graph, {&list});
  if (defaults.empty()) return {};
  std::optional<WhatIf> unfed(std::in_place, defaultsOf(site.graph, defaults));
  const QuantizedChain chain(site.graph, list);
  if (chain.dequantize() == nullptr) return {};
  // Callers who feed the inputs are not affected, and nobody is if the defaults dequantize exactly.
  const auto actual = computeFromStoredData(site.graph, list, limits::kFoldedElements);
  if (actual && actual->values == chain.evaluate(Pick::Likeliest).numbers()) return {};
  Diagnostic found =
      site.flag(Rule::QuantizedScales, "the {} input '{}' is quantized, unless callers feed {}",
                role, list.name, namesOf(defaults));
  unfed.reset();
  return leaveOrFreeze(found, site, defaults);
}

Diagnostics restore(const Site& site, size_t slot, const char* role) {
  const Node& node = site.node;
  const Slots slots = slotsOf(node);
  const QuantizedChain chain(site.graph, *node.input(slot));
  if (chain.dequantize() == nullptr) return checkQuantizedDefaults(site, *node.input(slot), role);
  Diagnostic found = site.flag(Rule::QuantizedScales, "the {} input '{}' is quantized, by {}", role,
                               node.input(slot)->name, chain.dequantize()->label());
  if (slot == slots.roi &&
      node.attribute<std::string>(kCoordinatesAttribute) != spell(Coordinates::Crop))
    return found.fix(
        FixKind::Exact, "drop it, since only a crop reads roi",
        edit::Rewire::of(node, slot, node.opset < 13 ? Operand::placeholder() : Operand()));

  auto constant = chain.evaluate(Pick::Likeliest).constant();
  Recovered recovered{{}, !chain.allStoredSnap(), "from before the QuantizeLinear"};
  if (chain.hasStoredIntegers()) {
    recovered.evidence = recovered.guessed
                             ? "with the simplest values that round alike"
                             : "with the only multiples of 1/4 within half a quantization step";
    if (const auto intervals = constant && slot != slots.sizes ? intervalsOf(chain) : std::nullopt;
        constant && intervals) {
      recovered = recover(site.graph, node, *intervals, slot == slots.scales);
      constant->values = recovered.values;
    }
  }
  if (!constant && !chain.canRebuildAt(node))
    return found.help(
        "the values are computed at run time, outside this function; exclude those nodes from "
        "quantization");
  edit::Rewire rewire =
      edit::Rewire::of(node, slot, constant ? Operand::constant(*constant, role) : chain.rebuild());
  if (constant && slot != slots.roi && constant->type == typeFor(slot == slots.sizes) &&
      site.read())
    rewire.meant = readWith(site.graph, node, *Facts::of(*constant).values, slot == slots.sizes);
  const std::string what =
      constant ? "restore " + describe(constant->values) : "compute them in floating point";
  return found.fix(recovered.guessed ? FixKind::Unsafe : FixKind::Repair,
                   what + ", " + recovered.evidence, rewire);
}

}  // namespace

Diagnostics checkQuantizedScales(const Site& site) {
  const Slots slots = slotsOf(site.node);
  Diagnostics all;
  for (const auto& [slot, role] :
       {std::pair{slots.roi, "roi"}, {slots.scales, "scales"}, {slots.sizes, "sizes"}}) {
    const Value* list = site.node.input(slot);
    if (list == nullptr || origin(*list).producer == nullptr || site.graph.facts(*list).numbers())
      continue;
    if (site.options().rules.includes(Rule::QuantizedScales)) all += unfuse(site, *list);
    all += restore(site, slot, role);
  }
  return all;
}

}  // namespace resize_fix
