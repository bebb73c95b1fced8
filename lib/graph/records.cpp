#include "lib/graph/records.h"

#include <onnx/onnx_pb.h>

namespace resize_fix {

std::optional<RecordedShape> shapeIn(const onnx::ValueInfoProto& record) {
  if (!record.type().tensor_type().has_shape()) return std::nullopt;
  RecordedShape shape;
  for (const auto& dimension : record.type().tensor_type().shape().dim())
    shape.push_back(
        {dimension.has_dim_value() ? std::optional(dimension.dim_value()) : std::nullopt,
         dimension.dim_param()});
  return shape;
}

ElementType typeIn(const onnx::ValueInfoProto& record) {
  return static_cast<ElementType>(record.type().tensor_type().elem_type());
}

bool describes(const onnx::ValueInfoProto& record, const Integers& shape) {
  return shapeIn(record) == recordOf(shape);
}

std::optional<RecordedShape> recordedShape(const Value& value) {
  for (const onnx::ValueInfoProto* record : value.records) {
    if (auto shape = shapeIn(*record)) return shape;
  }
  return std::nullopt;
}

ElementType recordedType(const Value& value) {
  return value.records.empty() ? ElementType::Unknown : typeIn(*value.records.front());
}

RecordedShape recordOf(const Integers& shape) {
  RecordedShape record;
  for (const int64_t length : shape) record.push_back({length, ""});
  return record;
}

std::string describe(const RecordedShape& shape) {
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

void writeShape(onnx::ValueInfoProto& record, const RecordedShape& shape) {
  if (!record.type().has_tensor_type()) return;
  auto& dimensions = *record.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim();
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

void writeRecord(onnx::ValueInfoProto& record, const std::string& name, ElementType type,
                 const Integers& shape) {
  record.set_name(name);
  record.mutable_type()->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(type));
  writeShape(record, recordOf(shape));
}

}  // namespace resize_fix
