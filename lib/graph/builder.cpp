#include "lib/graph/builder.h"

namespace resize_fix {

const Value* Builder::constant(const Constant& constant, std::string_view role) {
  return &graph_.addConstant(anchor_, role, constant);
}

const Value* Builder::integers(const Integers& values, std::string_view role) {
  return constant(Constant::integers(values), role);
}

const Value* Builder::op(std::string_view name, const Values& inputs,
                         const Attributes& attributes) {
  return graph_.addNode(anchor_, name, inputs, attributes).output();
}

const Value* Builder::cast(const Value* input, ElementType type) {
  return op("Cast", {input}, {{"to", static_cast<int64_t>(type)}});
}

const Value* Builder::concat(const Values& parts, size_t axis) {
  return parts.size() == 1 ? parts[0] : op("Concat", parts, {{"axis", static_cast<int64_t>(axis)}});
}

const Value* Builder::gather(const Value* input, const Integers& indices, size_t axis) {
  return op("Gather", {input, integers(indices, "indices")},
            {{"axis", static_cast<int64_t>(axis)}});
}

const Value* Builder::reshape(const Value* input, const Integers& shape) {
  return op("Reshape", {input, integers(shape, "shape")});
}

}  // namespace resize_fix
