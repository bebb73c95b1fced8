#include "lib/graph/overridable.h"

#include "lib/graph/fold.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

constexpr size_t kLongestSearch = 1000;

// Walks upstream through the nodes that `enters` allows, and collects what `wanted` picks.
template <typename Enters, typename Wanted>
Values collectUpstream(Values pending, const Enters& enters, const Wanted& wanted) {
  Values found;
  std::unordered_set<const Value*> seen;
  while (!pending.empty() && seen.size() < kLongestSearch) {
    const Value* next = pending.back();
    pending.pop_back();
    if (next == nullptr || !seen.insert(&origin(*next)).second) continue;
    const Value& value = origin(*next);
    if (value.inputIndex && value.scope->isMain() && wanted(value)) found.push_back(&value);
    if (value.producer != nullptr && enters(value))
      pending.insert(pending.end(), value.producer->inputs.begin(), value.producer->inputs.end());
  }
  return found;
}

bool isComputedFromValues(const Value& value) {
  const Node& node = *value.producer;
  return (isFoldable(node) && !node.is({"Shape", "Size"})) || node.isQuantize() ||
         node.isDequantize();
}

}  // namespace

Values overridablesBehind(Graph& graph, const Values& values) {
  return collectUpstream(values, isComputedFromValues, [&](const Value& value) {
    return value.overridable &&
           graph.inference().storedFacts(*value.initializer).values.has_value();
  });
}

Values inputsBehind(Graph& graph, const Values& values) {
  return collectUpstream(values, isComputedFromValues, [&](const Value& value) {
    return value.initializer == nullptr && isDecodable(graph.facts(value).type) &&
           graph.facts(value).elementCount().value_or(1) <= limits::kFoldedElements;
  });
}

Values overridablesShaping(const Value& value) {
  const auto isUnsettled = [](const Value& each) {
    return !each.cachedFacts || !each.cachedFacts->staticShape() ||
           (each.cachedFacts->type == ElementType::Int64 && !each.cachedFacts->numbers());
  };
  // Lengths, axes and pads are int64; weights are not.
  return collectUpstream({&value}, isUnsettled, [](const Value& each) {
    return each.overridable && typeIn(*each.inputInfo) == ElementType::Int64;
  });
}

AssumeDefaults::AssumeDefaults(Graph& graph, Values initializers)
    : graph_(graph), initializers_(std::move(initializers)) {
  for (const Value* initializer : initializers_) graph_.setOverridable(*initializer, false);
}

AssumeDefaults::~AssumeDefaults() {
  for (const Value* initializer : initializers_) graph_.setOverridable(*initializer, true);
}

}  // namespace resize_fix
