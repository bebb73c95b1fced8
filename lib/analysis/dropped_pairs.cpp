#include "lib/analysis/dropped_pairs.h"

#include "lib/graph/walk.h"

namespace resize_fix {
namespace {

constexpr size_t kFarthest = 17;

// The optimizer carries a DQ or Q across these, or removes them.
bool isTransparent(const Graph& graph, const Node& node) {
  if (node.input(0) == nullptr || node.output() == nullptr) return false;
  if (node.is({"Cast"}))
    return graph.facts(*node.input(0)).type == graph.facts(*node.output()).type;
  if (node.is({"Add", "Sub", "Mul", "Div"}))
    return node.input(1) != nullptr &&
           graph.facts(*node.input(1)).numbers() == Numbers{node.is({"Add", "Sub"}) ? 0.0 : 1.0};
  return node.is(
      {"MaxPool", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Slice", "Identity", "Dropout"});
}

}  // namespace

std::optional<Grid> parametersOf(const Graph& graph, const Node& node) {
  return node.input(2) != nullptr ? Grid::of(graph, node) : std::nullopt;
}

const Node* dequantizeBefore(const Graph& graph, const Node& node) {
  const auto passes = [&](const Value& value) { return isTransparent(graph, *value.producer); };
  const Node* source = sourcesOf(*node.input(0), passes, kFarthest).back()->producer;
  return source != nullptr && source->isDequantize() ? source : nullptr;
}

bool wouldDropPairs(const Graph& graph, const Node& resize) {
  const Node* dequantize = dequantizeBefore(graph, resize);
  const auto before = dequantize != nullptr ? parametersOf(graph, *dequantize) : std::nullopt;
  if (!before || (before->type != ElementType::UInt8 && before->type != ElementType::Int8))
    return false;
  // All that reads the output must be a Q with the same parameters.
  bool hasQuantizer = false;
  bool hasOther = false;
  const auto passedOn = [&](const Value& value) {
    const Readers readers = readersOf(value);
    hasOther |= readers.returned;
    for (const auto& [node, input] : readers.uses) {
      if (node->is({"Shape", "Size"}) && graph.facts(value).staticShape()) continue;
      if (input == 0 && readers.uses.size() == 1 &&
          (isTransparent(graph, *node) || node->is({"Relu", "Clip"})))
        return Values{node->output()};
      (input == 0 && node->isQuantize() && parametersOf(graph, *node) == before ? hasQuantizer
                                                                                : hasOther) = true;
    }
    return Values();
  };
  walk({resize.output()}, passedOn, kFarthest);
  return hasQuantizer && !hasOther;
}

}  // namespace resize_fix
