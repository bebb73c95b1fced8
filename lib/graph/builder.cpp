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

const Value* Builder::unsqueeze(const Value* input, const Integers& axes) {
  return opset() < 13 ? op("Unsqueeze", {input}, {{"axes", axes}})
                      : op("Unsqueeze", {input, integers(axes, "axes")});
}

const Value* Builder::slice(const Value* input, size_t axis, int64_t begin, int64_t end,
                            int64_t step) {
  const Integers axes{static_cast<int64_t>(axis)};
  if (opset() < 10)
    return op("Slice", {input},
              {{"starts", Integers{begin}}, {"ends", Integers{end}}, {"axes", axes}});
  return op("Slice", {input, integers({begin}, "starts"), integers({end}, "ends"),
                      integers(axes, "axes"), integers({step}, "steps")});
}

const Value* Builder::pad(const Value* input, const Integers& pads, std::optional<Constant> fill) {
  Attributes attributes{{"mode", std::string(fill ? "constant" : "edge")}};
  Values inputs{input};
  if (opset() < 11) {
    attributes.emplace_back("pads", pads);
    if (fill) attributes.emplace_back("value", static_cast<float>(fill->values[0]));
  } else {
    inputs.push_back(integers(pads, "pads"));
    if (fill) inputs.push_back(constant(*fill, "fill"));
  }
  return op("Pad", inputs, attributes);
}

}  // namespace resize_fix
