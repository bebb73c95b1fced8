#include "lib/analysis/stored_data.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/analysis/chain.h"
#include "lib/analysis/fold.h"
#include "lib/analysis/quantization.h"
#include "lib/io/model_file.h"

namespace resize_fix {
namespace {

constexpr size_t kMostTensors = 64;

// A QuantizeLinear to this type or a DequantizeLinear, with one scale, or one for each index of an
// axis.
std::optional<Constant> requantize(const Node& node, ElementType type,
                                   const std::vector<Facts>& operands) {
  auto data = operands[0].constant();
  const auto scale = operands.size() > 1 ? operands[1].constant() : std::nullopt;
  const auto zero = node.input(2) != nullptr ? operands[2].numbers() : Numbers{0};
  if (!data || !scale || !zero || scale->values.empty() || zero->empty() ||
      node.attribute<int64_t>("block_size").value_or(0) != 0)
    return std::nullopt;
  size_t run = 1;
  if (scale->values.size() > 1) {
    const auto axis = resolveAxis(node.attribute<int64_t>("axis").value_or(1), data->shape.size());
    if (!axis) return std::nullopt;
    for (size_t later = *axis + 1; later < data->shape.size(); ++later)
      run *= static_cast<size_t>(data->shape[later]);
  }
  for (size_t i = 0; double& value : data->values) {
    const size_t index = i++ / run;
    const Grid grid{type, scale->values[index % scale->values.size()],
                    (*zero)[index % zero->size()]};
    value = node.isQuantize()
                ? Grid{type, 1, grid.zeroPoint}.quantize(roundedTo(scale->type, value / grid.scale))
                : roundedTo(scale->type, grid.dequantize(value));
  }
  return data;
}

Facts withValues(Facts facts, const std::optional<Constant>& constant) {
  if (constant && facts.elementCount() == std::ssize(constant->values))
    std::ranges::transform(constant->values, std::back_inserter(facts.values.emplace()), Term::of);
  return facts;
}

class Computer {
 public:
  Computer(const Graph& graph, int64_t mostElements, const FoldOther& foldOther)
      : graph_(graph), mostElements_(mostElements), foldOther_(foldOther) {}

  // The facts of the value, with its values where they can be had.
  Facts factsOf(const Value& named) {
    const Value& value = origin(named);
    Facts facts = graph_.facts(value);
    if (facts.numbers() || value.overridable || !isDecodable(facts.type) ||
        facts.elementCount().value_or(INT64_MAX) > mostElements_ || ++computed_ > kMostTensors)
      return facts;
    if (const onnx::TensorProto* tensor = tensorOf(value)) {
      if (graph_.file().isAbsent(*tensor)) return facts;
      return withValues(std::move(facts), decode(graph_.file().withData(*tensor)));
    }
    const Node* node = value.producer;
    if (node == nullptr || node->input(0) == nullptr || node->outputs.size() != 1) return facts;
    const bool requantizes = node->isDequantize() || (node->isQuantize() && isInteger(facts.type));
    if (!isFoldable(*node) && !requantizes) {
      auto data = foldOther_ ? factsOf(*node->input(0)).constant() : std::nullopt;
      return data ? withValues(std::move(facts), foldOther_(*node, std::move(*data))) : facts;
    }
    std::vector<Facts> operands(node->inputs.size());
    InputFacts inputs = graph_.inputFacts(*node);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] != nullptr) inputs[i] = &(operands[i] = factsOf(*node->input(i)));
    }
    if (requantizes) return withValues(facts, requantize(*node, facts.type, operands));
    std::vector<Facts> outputs{std::move(facts)};
    foldValues(*node, inputs, outputs, graph_.symbols(), mostElements_);
    return std::move(outputs[0]);
  }

 private:
  const Graph& graph_;
  int64_t mostElements_;
  const FoldOther& foldOther_;
  size_t computed_ = 0;
};

}  // namespace

const onnx::TensorProto* tensorOf(const Value& value) {
  const Node* constant = value.madeBy({"Constant"});
  const onnx::AttributeProto* attribute =
      constant != nullptr ? constant->findAttribute("value") : nullptr;
  return attribute != nullptr ? &attribute->t() : value.initializer;
}

bool followsFromStoredData(const Value& value) {
  // Following only first inputs is cheap, and already rules out most tensors.
  const auto always = [](const Value& /*each*/) { return true; };
  if (tensorOf(*sourcesOf(value, always, kMostTensors / 4).back()) == nullptr) return false;
  const auto isComputed = [](const Value& each) {
    return each.madeBy({"Shape", "Size"}) == nullptr;
  };
  const Values upstream = upstreamOf({&value}, isComputed, kMostTensors + 1);
  return upstream.size() <= kMostTensors && std::ranges::all_of(upstream, [](const Value* each) {
           return each->producer != nullptr ? each->producer->bodies.empty()
                                            : each->initializer != nullptr;
         });
}

bool isDecidedByFile(const Graph& graph, const Value& value) {
  const auto isOpen = [&](const Value& each) { return !graph.facts(each).numbers(); };
  const Values upstream = upstreamOf({&value}, isOpen, kMostTensors + 1);
  return upstream.size() <= kMostTensors && std::ranges::all_of(upstream, [&](const Value* each) {
           return each->producer != nullptr ? each->producer->bodies.empty()
                                            : each->initializer != nullptr && !each->overridable;
         });
}

std::optional<Constant> computeFromStoredData(const Graph& graph, const Value& value,
                                              int64_t mostElements, const FoldOther& foldOther) {
  return Computer(graph, mostElements, foldOther).factsOf(value).constant();
}

}  // namespace resize_fix
