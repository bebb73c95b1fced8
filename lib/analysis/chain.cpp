#include "lib/analysis/chain.h"

#include "lib/analysis/fold.h"
#include "lib/graph/value_info.h"
#include "lib/support/limits.h"

namespace resize_fix {

bool isComputedFromValues(const Value& value) {
  const Node& node = *value.producer;
  return (isFoldable(node) && !node.is({"Shape", "Size"})) || node.isQuantize() ||
         node.isDequantize();
}

Values inputsBehind(const Values& values) {
  Values inputs = chainOf(values);
  std::erase_if(inputs, [](const Value* value) {
    if (!value->inputIndex || !value->scope->isMain() || value->initializer != nullptr) return true;
    double count = 1;
    for (const DeclaredLength& axis : shapeIn(*value->inputInfo).value_or(DeclaredShape()))
      count *= static_cast<double>(std::max<int64_t>(axis.length.value_or(0), 0));
    return !isDecodable(typeIn(*value->inputInfo)) || count > limits::kFoldedElements;
  });
  return inputs;
}

Values overridablesBehind(const Graph& graph, const Values& values) {
  Values found = chainOf(values);
  std::erase_if(found, [&](const Value* value) {
    return !value->overridable || !value->scope->isMain() ||
           !graph.inference().storedFacts(*value->initializer).values;
  });
  return found;
}

Values integersShaping(const Graph& graph, const Value& value) {
  Values found = upstreamOf({&value}, [&](const Value& each) {
    const Facts& facts = graph.facts(each);
    return !facts.staticShape() || (facts.type == ElementType::Int64 && !facts.numbers());
  });
  std::erase_if(found,
                [&](const Value* each) { return graph.facts(*each).type != ElementType::Int64; });
  return found;
}

}  // namespace resize_fix
