//   Resize(x, "", DQ(Q([1,1,2,2])))  ->  Resize(x, "", [1,1,2,2])
//
// Folding the pair would give [0.996,0.996,2,2], so the floats are taken from before it.
#include <algorithm>

#include "lib/analysis/overridable.h"
#include "lib/analysis/quantized_chain.h"
#include "lib/gate/parameters.h"
#include "lib/resize/read.h"
#include "lib/resize/write.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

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

void restore(const Site& site, size_t slot, const char* role) {
  Graph& graph = site.graph;
  const Node& node = site.node;
  const Slots slots = slotsOf(node);
  const QuantizedChain chain(graph, *node.input(slot));
  if (chain.dequantize() == nullptr) return;
  Flag flag = site.flag(Rule::QuantizedScales, "its {} input '{}' is quantized, by {}", role,
                        node.input(slot)->name, chain.dequantize()->label());

  if (slot == slots.roi &&
      node.attribute<std::string>(kCoordinatesAttribute) != spell(Coordinates::Crop)) {
    if (flag.fix(FixKind::Exact, "drop it, since only a crop reads roi"))
      graph.setInput(node, slot, node.opset < 13 ? addPlaceholder(graph, node) : nullptr);
    return;
  }

  auto constant = chain.evaluate(Pick::Likeliest).constant();
  Recovered recovered{{}, !chain.allStoredSnap(), "from before the QuantizeLinear"};
  if (chain.hasStoredIntegers()) {
    recovered.evidence = recovered.guessed ? "with the simplest values that round alike"
                                           : "with the only multiples of 1/4 within half a step";
    if (const auto intervals = constant && slot != slots.sizes ? intervalsOf(chain) : std::nullopt;
        constant && intervals) {
      recovered = recover(site, *intervals, slot == slots.scales);
      constant->values = recovered.values;
    }
  }
  if (!constant && !chain.canRebuildAt(node)) {
    flag.help(
            "they are computed at run time, outside this function; exclude those nodes from "
            "quantization")
        .leave();
    return;
  }
  const std::string what =
      constant ? "restore " + describe(constant->values) : "compute them in floating point";
  if (!flag.fix(recovered.kind(), what + ", " + recovered.evidence)) return;

  graph.setInput(node, slot,
                 constant ? &graph.addConstant(node, role, *constant) : chain.rebuild(node));
}

// Stored integers that are also inputs hide the damage until their defaults are looked at.
void exposeDefaults(const Site& site, const Value& value) {
  const Values defaults = overridablesBehind(site.graph, {&value});
  if (defaults.empty() || QuantizedChain(site.graph, value).dequantize() != nullptr) return;
  bool quantized = false;
  {
    const AssumeDefaults assumption(site.graph, defaults);
    quantized = QuantizedChain(site.graph, value).dequantize() != nullptr;
  }
  if (quantized && site.options().rules.includes(Rule::QuantizedScales))
    fixOverridable(site, defaults, "its default is quantized");
}

}  // namespace

void foldQuantizedScales(const Site& site) {
  const Slots slots = slotsOf(site.node);
  for (const auto& [slot, role] :
       {std::pair{slots.roi, "roi"}, {slots.scales, "scales"}, {slots.sizes, "sizes"}}) {
    const Value* value = site.node.input(slot);
    if (value == nullptr || origin(*value).producer == nullptr ||
        site.graph.facts(*value).numbers())
      continue;
    exposeDefaults(site, *value);
    restore(site, slot, role);
  }
}

}  // namespace resize_fix
