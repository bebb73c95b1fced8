#include "lib/analysis/quantized_chain.h"

#include <algorithm>

#include "lib/analysis/fold.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

constexpr int kDeepestChain = 100;
constexpr size_t kLargestChain = 1000;

bool isVisibleAt(const Value& value, const Node& anchor) {
  for (const Scope* scope = anchor.scope; scope != value.scope; scope = scope->owner->scope) {
    if (scope == scope->root) return false;
  }
  return true;
}

}  // namespace

QuantizedChain::QuantizedChain(Graph& graph, const Value& end) : graph_(graph), end_(origin(end)) {
  explore(end_, 0);
}

bool QuantizedChain::explore(const Value& value, int depth) {
  if (const auto known = seen_.find(&value); known != seen_.end()) return known->second;
  const Node* node = value.producer;
  if (node == nullptr || depth > kDeepestChain || seen_.size() > kLargestChain) return false;
  // A large tensor is an activation, whose quantization is the model's own business.
  const Facts& facts = graph_.facts(value);
  const bool large =
      facts.elementCount() > limits::kFoldedElements || (facts.shape && facts.shape->size() > 2);
  bool touched = false;
  if (node->isDequantize() && !large) {
    touched = exploreDequantize(value, depth);
  } else if (isFoldable(*node) && !node->is({"Shape", "Size"}) && !large && !facts.numbers()) {
    for (const Value* input : node->inputs)
      touched |= input != nullptr && explore(origin(*input), depth + 1);
  }
  if (touched) touched_.push_back(&value);
  return seen_[&value] = touched;
}

bool QuantizedChain::exploreDequantize(const Value& value, int depth) {
  const Node& node = *value.producer;
  const Value* integers = &origin(*node.input(0));
  while (integers->madeBy({"Identity"}) != nullptr && integers->producer->input(0) != nullptr)
    integers = &origin(*integers->producer->input(0));
  if (const Node* quantize = integers->producer; quantize != nullptr && quantize->isQuantize()) {
    bypass_[&value] = &origin(*quantize->input(0));
    explore(*bypass_[&value], depth + 1);
  } else {
    const InputFacts inputs = graph_.inputFacts(node);
    const auto data = inputs[0] != nullptr ? inputs[0]->constant() : std::nullopt;
    const auto scales = inputs[1] != nullptr ? inputs[1]->numbers() : std::nullopt;
    const auto zeroPoints = factsAt(inputs, 2) != nullptr ? inputs[2]->numbers() : Numbers{0};
    if (!data || !scales || !zeroPoints || scales->empty() || zeroPoints->empty() ||
        (scales->size() > 1 && data->shape.size() != 1))
      return false;
    const auto block = static_cast<size_t>(
        std::max<int64_t>(node.attribute<int64_t>("block_size").value_or(1), 1));
    Stored& stored = stored_[&value] = {data->shape, {}};
    for (size_t i = 0; i < data->values.size(); ++i) {
      const auto at = [&](const Numbers& list) {
        return list[std::min(i / block, list.size() - 1)];
      };
      stored.intervals.push_back(
          Interval::around((data->values[i] - at(*zeroPoints)) * at(*scales), at(*scales) / 2));
    }
  }
  if (dequantize_ == nullptr) dequantize_ = &node;
  return true;
}

bool QuantizedChain::allStoredSnap() const {
  return std::ranges::all_of(stored_, [](const auto& entry) {
    return std::ranges::all_of(entry.second.intervals, [](const Interval& interval) {
      return interval.snapped().has_value();
    });
  });
}

Constant QuantizedChain::Stored::pick(Pick pick) const {
  Constant constant{ElementType::Float, shape, {}};
  for (const Interval& interval : intervals) {
    const double end = pick == Pick::Low ? interval.low : interval.high;
    constant.values.push_back(
        pick == Pick::Likeliest ? interval.snapped().value_or(interval.simplest()) : end);
  }
  return constant;
}

Facts QuantizedChain::evaluate(Pick pick) const {
  std::map<const Value*, Facts> clean;
  const auto factsOf = [&](const Value& value) -> const Facts& {
    const auto found = clean.find(&origin(value));
    return found != clean.end() ? found->second : graph_.facts(value);
  };
  for (const Value* value : touched_) {
    if (bypass_.contains(value)) {
      clean[value] = factsOf(*bypass_.at(value));
    } else if (stored_.contains(value)) {
      clean[value] = Facts::of(stored_.at(value).pick(pick));
    } else {
      const Node& node = *value->producer;
      InputFacts inputs;
      for (const Value* input : node.inputs)
        inputs.push_back(input != nullptr ? &factsOf(*input) : nullptr);
      const auto index =
          static_cast<size_t>(std::ranges::find(node.outputs, value) - node.outputs.begin());
      clean[value] = graph_.inference().evaluate(node, inputs)[index];
    }
  }
  return factsOf(end_);
}

bool QuantizedChain::canRebuildAt(const Node& anchor) const {
  return std::ranges::all_of(touched_,
                             [&](const Value* value) { return isVisibleAt(*value, anchor); }) &&
         std::ranges::all_of(bypass_,
                             [&](const auto& entry) { return isVisibleAt(*entry.second, anchor); });
}

const Value* QuantizedChain::rebuild(const Node& anchor) const {
  std::map<const Value*, const Value*> clean;
  const auto cleanOf = [&](const Value* value) {
    return value != nullptr && clean.contains(&origin(*value)) ? clean.at(&origin(*value)) : value;
  };
  for (const Value* value : touched_) {
    if (bypass_.contains(value)) {
      clean[value] = cleanOf(bypass_.at(value));
    } else if (stored_.contains(value)) {
      clean[value] = &graph_.addConstant(anchor, "const", stored_.at(value).pick(Pick::Likeliest));
    } else {
      const Node& node = *value->producer;
      Values inputs;
      for (const Value* input : node.inputs) inputs.push_back(cleanOf(input));
      const auto index =
          static_cast<size_t>(std::ranges::find(node.outputs, value) - node.outputs.begin());
      clean[value] =
          graph_.addNodeLike(anchor, *node.proto, inputs, node.outputs.size()).output(index);
    }
  }
  return cleanOf(&end_);
}

}  // namespace resize_fix
