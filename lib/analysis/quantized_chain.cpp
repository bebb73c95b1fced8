#include "lib/analysis/quantized_chain.h"

#include <algorithm>
#include <array>

#include "lib/analysis/chain.h"
#include "lib/analysis/fold.h"
#include "lib/analysis/stored_data.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// Whether the DequantizeLinear undoes the QuantizeLinear. Otherwise the two are arithmetic.
bool isPair(const Graph& graph, const Node& quantize, const Node& dequantize) {
  const auto numbersAt = [&](const Node& node, size_t input) {
    const Facts* facts = factsAt(graph.inputFacts(node), input);
    return facts != nullptr ? facts->numbers() : Numbers{0};
  };
  return std::ranges::all_of(std::array<size_t, 2>{1, 2}, [&](size_t input) {
    const auto numbers = numbersAt(quantize, input);
    return quantize.input(input) == dequantize.input(input) ||
           (numbers && numbers == numbersAt(dequantize, input));
  });
}

bool isVisibleAt(const Value& value, const Node& anchor) {
  for (const Scope* scope = anchor.scope; scope != value.scope; scope = scope->owner->scope) {
    if (scope == scope->root) return false;
  }
  return true;
}

}  // namespace

QuantizedChain::QuantizedChain(const Graph& graph, const Value& end)
    : graph_(graph), end_(origin(end)) {
  for (const Value* value : upstreamOf({&end_}, [&](const Value& each) { return isLink(each); }))
    links_[value];
  explore(end_);
}

bool QuantizedChain::isLink(const Value& value) const {
  // A large tensor is an activation. Its quantization is intended, so we leave it alone.
  const Facts& facts = graph_.facts(value);
  return value.producer != nullptr && isComputedFromValues(value) && !facts.numbers() &&
         !(facts.elementCount() > limits::kFoldedElements) &&
         !(facts.shape && facts.shape->size() > 2);
}

bool QuantizedChain::explore(const Value& value) {
  const auto link = links_.find(&value);
  if (link == links_.end() || !isLink(value)) return false;
  if (link->second) return *link->second;
  const Node& node = *value.producer;
  bool touched = node.isDequantize() && exploreDequantize(value);
  for (const Value* input : node.inputs)
    touched |= isFoldable(node) && input != nullptr && explore(origin(*input));
  if (touched) touched_.push_back(&value);
  return *(link->second = touched);
}

bool QuantizedChain::exploreDequantize(const Value& value) {
  const Node& node = *value.producer;
  const auto isIdentity = [](const Value& each) { return each.madeBy({"Identity"}) != nullptr; };
  const Value& integers = *sourcesOf(*node.input(0), isIdentity, kLongestWalk).back();
  const Node* quantize = integers.producer;
  if (quantize != nullptr && quantize->isQuantize() && isPair(graph_, *quantize, node)) {
    bypass_[&value] = &origin(*quantize->input(0));
    explore(*bypass_[&value]);
  } else {
    const InputFacts inputs = graph_.inputFacts(node);
    const auto data = computeFromStoredData(graph_, integers, limits::kFoldedElements);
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

Operand QuantizedChain::rebuild() const {
  std::map<const Value*, Operand> clean;
  const auto cleanOf = [&](const Value* value) {
    return value != nullptr && clean.contains(&origin(*value)) ? clean.at(&origin(*value)) : value;
  };
  for (const Value* value : touched_) {
    if (bypass_.contains(value)) {
      clean[value] = cleanOf(bypass_.at(value));
    } else if (stored_.contains(value)) {
      clean[value] = Operand::constant(stored_.at(value).pick(Pick::Likeliest));
    } else {
      const Node& node = *value->producer;
      std::vector<Operand> inputs(node.inputs.size());
      std::ranges::transform(node.inputs, inputs.begin(), cleanOf);
      const auto index = std::ranges::find(node.outputs, value) - node.outputs.begin();
      clean[value] = Operand::like(node, std::move(inputs), static_cast<size_t>(index));
    }
  }
  return cleanOf(&end_);
}

}  // namespace resize_fix
