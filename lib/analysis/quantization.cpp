#include "lib/analysis/quantization.h"

#include <algorithm>
#include <cmath>

namespace resize_fix {

std::optional<Grid> Grid::of(const Graph& graph, const Node& node) {
  const ElementType type = graph.facts(node.isQuantize() ? *node.output() : *node.input(0)).type;
  const InputFacts inputs = graph.inputFacts(node);
  const Facts* given = factsAt(inputs, 2);
  const auto scale = inputs[1]->numbers();
  const auto zeroPoint = given != nullptr ? given->numbers() : Numbers{0};
  if (!scale || !zeroPoint || scale->size() != 1 || zeroPoint->size() != 1) return std::nullopt;
  const Grid grid{given != nullptr ? given->type : type, scale->front(), zeroPoint->front()};
  return isInteger(grid.type) && std::isnormal(grid.scale) ? std::optional(grid) : std::nullopt;
}

double Grid::quantize(double value) const {
  const auto [lowest, highest] = rangeOf(type);
  return std::clamp(std::nearbyint(value / scale) + zeroPoint, lowest, highest);
}

Bounds Grid::bounds() const {
  const auto [lowest, highest] = rangeOf(type);
  return {dequantize(lowest), dequantize(highest)};
}

std::optional<Quantization> Quantization::around(const Graph& graph, const Node& node) {
  const Node* source = node.input(0)->producer;
  const auto& uses = node.output()->uses;
  const auto reader =
      std::ranges::find_if(uses, [](const Use& use) { return use.node->isQuantize(); });
  if (source == nullptr || !source->isDequantize() || reader == uses.end()) return std::nullopt;
  // If the floats before the Q are returned too, their reader would see the quantization steps of a
  // quantized replacement.
  if (!node.output()->outputOf.empty()) return std::nullopt;
  const auto input = Grid::of(graph, *source);
  if (!input || input->scale < 0 || graph.facts(*source->input(1)).type != ElementType::Float ||
      rangeOf(input->type).second > UINT16_MAX)
    return std::nullopt;
  const auto output = Grid::of(graph, *reader->node);
  const bool decides =
      output && output->type == input->type && output->scale > 0 && uses.size() == 1;
  return Quantization{*input, decides ? output : std::nullopt};
}

bool isBarrier(const Node* node) {
  return node != nullptr && node->is({"Max"}) && node->inputs.size() == 2 &&
         node->input(0) != nullptr && node->input(0) == node->input(1);
}

}  // namespace resize_fix
