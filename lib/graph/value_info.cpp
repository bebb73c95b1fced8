#include "lib/graph/value_info.h"

#include <onnx/onnx_pb.h>

#include "lib/support/text.h"

namespace resize_fix {

std::optional<DeclaredShape> shapeIn(const onnx::ValueInfoProto& valueInfo) {
  if (!valueInfo.type().tensor_type().has_shape()) return std::nullopt;
  DeclaredShape shape;
  for (const auto& dimension : valueInfo.type().tensor_type().shape().dim())
    shape.push_back(
        {dimension.has_dim_value() ? std::optional(dimension.dim_value()) : std::nullopt,
         dimension.dim_param()});
  return shape;
}

std::optional<DeclaredShape> inputShapeOf(const Value& input) {
  auto shape = shapeIn(*input.inputInfo);
  // Some exports name their dynamic axes after their places: "0", "2", "3".
  for (size_t axis = 0; shape && axis < shape->size(); ++axis) {
    if (axis != 1 && (*shape)[axis].name == std::to_string(axis)) return shape;
  }
  for (size_t axis = 0; shape && axis < shape->size(); ++axis) {
    const int64_t number = numberIn<int64_t>((*shape)[axis].name).value_or(0);
    if (number > 0) (*shape)[axis] = {number, ""};
  }
  return shape;
}

ElementType typeIn(const onnx::ValueInfoProto& valueInfo) {
  return static_cast<ElementType>(valueInfo.type().tensor_type().elem_type());
}

std::optional<DeclaredShape> declaredShape(const Value& value) {
  for (const onnx::ValueInfoProto* valueInfo : value.valueInfos) {
    if (auto shape = shapeIn(*valueInfo)) return shape;
  }
  return std::nullopt;
}

ElementType declaredType(const Value& value) {
  return value.valueInfos.empty() ? ElementType::Unknown : typeIn(*value.valueInfos.front());
}

DeclaredShape declaredShapeOf(const Integers& shape) {
  DeclaredShape valueInfo;
  for (const int64_t length : shape) valueInfo.push_back({length, ""});
  return valueInfo;
}

DeclaredShape declaredShapeOf(const Terms& shape, Terms& named) {
  DeclaredShape declared;
  for (const Term& length : shape) {
    const auto isSame = [&](const Term& each) { return each.equals(length); };
    const auto place = std::ranges::find_if(named, isSame) - named.begin();
    if (place == std::ssize(named) && !length.isConstant()) named.push_back(length);
    declared.push_back(length.isConstant() ? DeclaredLength{length.integer(), ""}
                                           : DeclaredLength{{}, "d" + std::to_string(place)});
  }
  return declared;
}

std::string describe(const DeclaredShape& shape) {
  std::string text = "[";
  for (const auto& [length, name] : shape) {
    if (text.size() > 1) text += ',';
    if (length) {
      text += std::to_string(*length);
    } else {
      text += name.empty() ? "?" : name;
    }
  }
  return text + ']';
}

void writeShape(onnx::ValueInfoProto& valueInfo, const DeclaredShape& shape) {
  if (!valueInfo.type().has_tensor_type()) return;
  auto& dimensions =
      *valueInfo.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim();
  if (dimensions.size() != std::ssize(shape)) dimensions.Clear();
  for (int axis = 0; const auto& [length, name] : shape) {
    auto& dimension = axis < dimensions.size() ? dimensions[axis] : *dimensions.Add();
    dimension.clear_value();
    if (length) {
      dimension.set_dim_value(*length);
    } else if (!name.empty()) {
      dimension.set_dim_param(name);
    }
    ++axis;
  }
}

void writeValueInfo(onnx::ValueInfoProto& valueInfo, const std::string& name, ElementType type,
                    const Integers& shape) {
  valueInfo.set_name(name);
  valueInfo.mutable_type()->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(type));
  writeShape(valueInfo, declaredShapeOf(shape));
}

}  // namespace resize_fix
