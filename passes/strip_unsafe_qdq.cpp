//   DQ -> Resize<linear> -> Q   ->   DQ -> Max(x, x) -> Resize<linear> -> Q
//
// ONNX Runtime drops a DQ and Q with equal parameters and interpolates in 8 bits. Max(x, x) hides
// the pattern and changes no value. Identity and Mul by 1 are optimized away, and deleting a pair
// or nudging a scale moves outputs.
#include <algorithm>

#include "lib/analysis/quantization.h"
#include "lib/graph/builder.h"
#include "lib/resize/kernel.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// The optimizer needs the zero point written out.
std::optional<Grid> parametersOf(Graph& graph, const Node& node) {
  return node.input(2) != nullptr ? Grid::of(graph, node) : std::nullopt;
}

// The optimizer carries a DQ or Q across these, or removes them.
bool isTransparent(Graph& graph, const Node& node) {
  if (node.input(0) == nullptr || node.output() == nullptr) return false;
  if (node.is({"Cast"}))
    return graph.facts(*node.input(0)).type == graph.facts(*node.output()).type;
  if (node.is({"Add", "Sub", "Mul", "Div"}))
    return node.input(1) != nullptr &&
           graph.facts(*node.input(1)).numbers() == Numbers{node.is({"Add", "Sub"}) ? 0.0 : 1.0};
  return node.is(
      {"MaxPool", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Slice", "Identity", "Dropout"});
}

constexpr int kFarthest = 16;

const Node* dequantizeBefore(Graph& graph, const Node& resize) {
  const Node* node = origin(*resize.input(0)).producer;
  for (int steps = 0; node != nullptr && steps < kFarthest && isTransparent(graph, *node); ++steps)
    node = origin(*node->input(0)).producer;
  return node != nullptr && node->isDequantize() ? node : nullptr;
}

// The parameters of each Q that reads the value; nothing if anything else does.
std::optional<std::vector<Grid>> quantizersAfter(Graph& graph, const Value& value, int steps = 0) {
  const Readers readers = readersOf(value);
  if (readers.returned || steps > kFarthest) return std::nullopt;
  std::vector<Grid> all;
  for (const auto& [node, input] : readers.uses) {
    if (node->is({"Shape", "Size"}) && graph.facts(value).staticShape()) continue;
    std::optional<std::vector<Grid>> found;
    if (input != 0) return std::nullopt;
    if (node->isQuantize()) {
      if (const auto parameters = parametersOf(graph, *node)) found = {{*parameters}};
    } else if (readers.uses.size() == 1 &&
               (isTransparent(graph, *node) ||
                (node->is({"Relu", "Clip"}) && node->output() != nullptr))) {
      found = quantizersAfter(graph, *node->output(), steps + 1);
    }
    if (!found) return std::nullopt;
    all.insert(all.end(), found->begin(), found->end());
  }
  return all;
}

bool wouldBeDropped(Graph& graph, const Node& resize) {
  const Node* dequantize = dequantizeBefore(graph, resize);
  const auto before = dequantize != nullptr ? parametersOf(graph, *dequantize) : std::nullopt;
  if (!before || (before->type != ElementType::UInt8 && before->type != ElementType::Int8))
    return false;
  const auto after = quantizersAfter(graph, *resize.output());
  return after && !after->empty() && std::ranges::count(*after, *before) == std::ssize(*after);
}

// The float that a Q was given. A quantizer drops a Relu or Clip in front of a Q whose range
// starts at 0, so that range must be kept.
const Value* unquantized(const Site& site, const Node& quantize, const Node& anchor) {
  const Value* source = quantize.input(0);
  const auto parameters = parametersOf(site.graph, quantize);
  const Node* maker = source->producer;
  if (!parameters || maker == nullptr || maker->isDequantize() ||
      maker->is({"Relu", "Clip", "Sigmoid"}))
    return source;
  const auto [lowest, highest] = rangeOf(parameters->type);
  if (parameters->zeroPoint != lowest) return source;
  Builder builder(site.graph, anchor);
  const double top = (highest - lowest) * parameters->scale;
  if (builder.opset() < 11)
    return builder.op("Clip", {source}, {{"min", 0.0F}, {"max", static_cast<float>(top)}});
  const ElementType type = site.graph.facts(*source).type;
  const Value* bottom = builder.constant(Constant::scalar(type, 0), "min");
  return builder.op("Clip", {source, bottom, builder.constant(Constant::scalar(type, top), "max")});
}

void deletePairs(const Site& site) {
  Graph& graph = site.graph;
  const Node& resize = site.node;
  const Node* barrier = isBarrier(resize.input(0)->producer) ? resize.input(0)->producer : nullptr;
  const Node* dequantize = (barrier != nullptr ? barrier : &resize)->input(0)->producer;
  if (dequantize != nullptr && !dequantize->isDequantize()) dequantize = nullptr;
  const Node* before = dequantize != nullptr ? dequantize->input(0)->producer : nullptr;
  if (before != nullptr && !before->isQuantize()) before = nullptr;
  std::vector<std::pair<const Node*, const Node*>> after;
  for (const Use& first : resize.output()->uses) {
    if (!first.node->isQuantize() || first.input != 0) continue;
    for (const Use& second : first.node->output()->uses) {
      if (second.node->isDequantize() && second.input == 0)
        after.emplace_back(first.node, second.node);
    }
  }
  if (before == nullptr && after.empty()) return;

  const bool dropped = wouldBeDropped(graph, resize);
  Flag flag = dropped ? site.flag(Rule::DroppedQdq,
                                  "ONNX Runtime would drop its DQ and Q, and interpolate in 8 bits")
                      : site.flag(Rule::FloatResize, "it interpolates between Q/DQ pairs");
  if (!flag.fix(FixKind::Repair,
                "delete the pairs, as --qdq float asks; outputs move by a step or so"))
    return;
  const auto inputParameters =
      dequantize != nullptr ? parametersOf(graph, *dequantize) : std::nullopt;
  if (before != nullptr) graph.setInput(resize, 0, unquantized(site, *before, resize));
  for (const auto& [quantize, reader] : after) {
    const Value* result = parametersOf(graph, *quantize) == inputParameters
                              ? resize.output()
                              : unquantized(site, *quantize, *reader);
    if (reader->output()->outputOf.empty()) {
      graph.redirect(*reader->output(), *result);
    } else {
      graph.setOpset(*reader, resize.opset);
      graph.replace(*reader, {result});
    }
  }
  graph.removeDead();
}

}  // namespace

void stripUnsafeQdq(const Site& site) {
  Graph& graph = site.graph;
  const Node& node = site.node;
  if (node.input(0) == nullptr || node.output() == nullptr ||
      node.attribute<std::string>(kModeAttribute).value_or("nearest") == "nearest")
    return;
  const QdqOption option = site.options().qdqOrDefault();

  if (option == QdqOption::Keep) {
    const Node* barrier = node.input(0)->producer;
    if (isBarrier(barrier) && dequantizeBefore(graph, *barrier) != nullptr &&
        site.flag(Rule::NeedlessBarrier, "{} hides the DequantizeLinear from it", barrier->label())
            .fix(FixKind::Exact, "remove that node"))
      graph.setInput(node, 0, barrier->input(0));
    return;
  }
  if (option == QdqOption::Float) {
    deletePairs(site);
    if (node.removed) return;
  }
  if (!node.is({"Resize"}) || !wouldBeDropped(graph, node)) return;
  if (site.flag(Rule::DroppedQdq,
                "ONNX Runtime up to 1.26 would drop its DQ and Q, and interpolate in 8 bits")
          .help("for an NPU, which needs the DQ next to the Resize, name it with --target (such as "
                "qnn-htp)")
          .fix(FixKind::Exact,
               "put Max(x, x) before the Resize, which hides the pattern and changes no value"))
    graph.setInput(node, 0, Builder(graph, node).op("Max", {node.input(0), node.input(0)}));
}

}  // namespace resize_fix
