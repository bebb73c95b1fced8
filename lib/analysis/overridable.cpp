#include "lib/analysis/overridable.h"

#include "lib/analysis/upstream.h"

namespace resize_fix {

Values overridablesBehind(Graph& graph, const Values& values) {
  Values found = upstreamOf(values, isComputedFromValues);
  std::erase_if(found, [&](const Value* value) {
    return !value->overridable || !value->scope->isMain() ||
           !graph.inference().storedFacts(*value->initializer).values;
  });
  return found;
}

Values overridablesShaping(const Value& value) {
  const auto isUnsettled = [](const Value& each) {
    return !each.cachedFacts || !each.cachedFacts->staticShape() ||
           (each.cachedFacts->type == ElementType::Int64 && !each.cachedFacts->numbers());
  };
  Values found = upstreamOf({&value}, isUnsettled);
  // Lengths, axes and pads are int64; weights are not.
  std::erase_if(found, [](const Value* each) {
    return !each->overridable || !each->scope->isMain() ||
           typeIn(*each->inputInfo) != ElementType::Int64;
  });
  return found;
}

AssumeDefaults::AssumeDefaults(Graph& graph, Values initializers)
    : graph_(graph), initializers_(std::move(initializers)) {
  for (const Value* initializer : initializers_) graph_.setOverridable(*initializer, false);
}

AssumeDefaults::~AssumeDefaults() {
  for (const Value* initializer : initializers_) graph_.setOverridable(*initializer, true);
}

}  // namespace resize_fix
