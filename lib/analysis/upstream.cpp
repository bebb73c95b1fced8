#include "lib/analysis/upstream.h"

#include "lib/analysis/fold.h"
#include "lib/graph/value_info.h"
#include "lib/support/limits.h"

namespace resize_fix {

Values upstreamOf(Values values, const ValueTest& enters) {
  constexpr size_t kLongestSearch = 1000;
  Values found;
  std::unordered_set<const Value*> seen;
  while (!values.empty() && seen.size() < kLongestSearch) {
    const Value* next = values.back();
    values.pop_back();
    if (next == nullptr || !seen.insert(&origin(*next)).second) continue;
    const Value& value = *found.emplace_back(&origin(*next));
    if (value.producer != nullptr && enters(value))
      values.insert(values.end(), value.producer->inputs.begin(), value.producer->inputs.end());
  }
  return found;
}

bool isComputedFromValues(const Value& value) {
  const Node& node = *value.producer;
  return (isFoldable(node) && !node.is({"Shape", "Size"})) || node.isQuantize() ||
         node.isDequantize();
}

Values inputsBehind(const Values& values) {
  Values inputs = upstreamOf(values, isComputedFromValues);
  std::erase_if(inputs, [](const Value* value) {
    if (!value->inputIndex || !value->scope->isMain() || value->initializer != nullptr) return true;
    double count = 1;
    for (const DeclaredLength& axis : shapeIn(*value->inputInfo).value_or(DeclaredShape()))
      count *= static_cast<double>(std::max<int64_t>(axis.length.value_or(0), 0));
    return !isDecodable(typeIn(*value->inputInfo)) || count > limits::kFoldedElements;
  });
  return inputs;
}

}  // namespace resize_fix
