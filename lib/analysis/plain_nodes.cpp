#include "lib/analysis/plain_nodes.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/analysis/shape_rules.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

std::optional<Terms> convolvedShape(const Node& node, Terms shape, const Terms& weights) {
  if (shape.size() < 3 || shape.size() != weights.size()) return std::nullopt;
  const int axes = static_cast<int>(shape.size()) - 2;
  const auto isUnusual = [&](const onnx::AttributeProto& each) {
    const auto isOff = [&](int64_t value) {
      return value < (each.name() == "pads" ? 0 : 1) || value > limits::kLength;
    };
    if (each.has_ref_attr_name()) return true;
    return each.name() != "group" && (each.ints_size() != (each.name() == "pads" ? 2 : 1) * axes ||
                                      std::ranges::any_of(each.ints(), isOff));
  };
  if (std::ranges::any_of(node.proto->attribute(), isUnusual)) return std::nullopt;
  const auto at = [&](const char* name, int index, int64_t absent) {
    const onnx::AttributeProto* list = node.findAttribute(name);
    return list != nullptr ? list->ints(index) : absent;
  };
  shape[1] = weights[0];
  for (int axis = 0; axis < axes; ++axis) {
    Term& length = shape[static_cast<size_t>(axis) + 2];
    const Term& kernel = weights[static_cast<size_t>(axis) + 2];
    if (!length.isConstant() || !kernel.isConstant() || kernel.factor > limits::kLength)
      return std::nullopt;
    const int64_t window =
        (at("kernel_shape", axis, kernel.integer()) - 1) * at("dilations", axis, 1);
    const int64_t room =
        length.integer() + at("pads", axis, 0) + at("pads", axis + axes, 0) - window;
    if (room < 1) return std::nullopt;
    length = Term::ofLength((room - 1) / at("strides", axis, 1) + 1);
  }
  return shape;
}

// It is well formed, and has no values to fold.
bool isPlainConcat(const Node& node, const InputFacts& inputs) {
  const onnx::AttributeProto* axis = node.findAttribute("axis");
  return axis != nullptr && axis->type() == onnx::AttributeProto::INT &&
         node.proto->attribute_size() == 1 && inputs.size() > 1 &&
         std::ranges::none_of(inputs, [](const Facts* input) { return input->values.has_value(); });
}

}  // namespace

std::optional<Facts> inferPlainNode(const Node& node, const InputFacts& inputs) {
  const auto isLikeFirst = [&](const Facts* input) {
    return input != nullptr && input->shape && input->type == inputs[0]->type;
  };
  if (node.opset < 7 || node.outputs.size() != 1 || inputs.empty() ||
      !std::ranges::all_of(inputs, isLikeFirst) || inputs[0]->values)
    return std::nullopt;
  const Terms& shape = *inputs[0]->shape;
  if (node.is({"Conv"}) && (inputs.size() == 2 || inputs.size() == 3)) {
    auto convolved = convolvedShape(node, shape, *inputs[1]->shape);
    return convolved ? std::optional(Facts{inputs[0]->type, std::move(convolved)}) : std::nullopt;
  }
  if (node.is({"Concat"}) && isPlainConcat(node, inputs)) {
    auto joined = concatenatedShape(node, inputs);
    return joined ? std::optional(Facts{inputs[0]->type, std::move(joined)}) : std::nullopt;
  }
  const auto isSame = [](const Term& one, const Term& other) { return one.equals(other); };
  const bool keeps = inputs.size() == 1 ? node.is({"Relu", "Sigmoid", "Tanh"})
                                        : inputs.size() == 2 && node.is({"Add", "Mul"}) &&
                                              std::ranges::equal(shape, *inputs[1]->shape, isSame);
  return keeps ? std::optional(Facts{inputs[0]->type, shape}) : std::nullopt;
}

}  // namespace resize_fix
