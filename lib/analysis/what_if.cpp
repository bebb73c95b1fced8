#include "lib/analysis/what_if.h"

#include <algorithm>
#include <utility>

namespace resize_fix {

WhatIf::WhatIf(Assumptions assumptions) : assumptions_(std::move(assumptions)) {
  forget(values(), &forgotten_);
  for (const auto& [value, facts] : assumptions_)
    outer_.push_back(std::exchange(value->assumedFacts, &facts));
}

WhatIf::~WhatIf() {
  forget(values());
  for (size_t i = outer_.size(); i-- > 0;) assumptions_[i].first->assumedFacts = outer_[i];
  for (auto& [value, facts] : forgotten_) value->cachedFacts = std::move(facts);
}

Values WhatIf::values() const {
  Values values;
  for (const auto& assumption : assumptions_) values.push_back(assumption.first);
  return values;
}

Assumptions defaultsOf(const Graph& graph, const Values& initializers) {
  Assumptions assumptions;
  for (const Value* value : initializers)
    assumptions.emplace_back(value, graph.inference().storedFacts(*value->initializer));
  return assumptions;
}

// Facts flow along the same edges as values, so an assumption about `source` invalidates the facts
// of exactly those values that are computed from it.
bool dependsOn(const Graph& graph, const Values& values, const Value& source) {
  for (const Value* value : values) std::ignore = graph.facts(*value);
  const WhatIf unknown({{&source, {}}});
  return std::ranges::any_of(values, [](const Value* value) { return !value->cachedFacts; });
}

}  // namespace resize_fix
