#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/graph/node.h"

// Shapes as the file records them. They may be stale, and are never what "static" rests on.
namespace resize_fix {

struct RecordedLength {
  std::optional<int64_t> length;
  std::string name;

  bool operator==(const RecordedLength&) const = default;
};
using RecordedShape = std::vector<RecordedLength>;

std::optional<RecordedShape> shapeIn(const onnx::ValueInfoProto& record);
ElementType typeIn(const onnx::ValueInfoProto& record);
bool describes(const onnx::ValueInfoProto& record, const Integers& shape);

// From the value's first record that has one.
std::optional<RecordedShape> recordedShape(const Value& value);
ElementType recordedType(const Value& value);

RecordedShape recordOf(const Integers& shape);
// "[n,3,8,?]"
std::string describe(const RecordedShape& shape);

void writeShape(onnx::ValueInfoProto& record, const RecordedShape& shape);
void writeRecord(onnx::ValueInfoProto& record, const std::string& name, ElementType type,
                 const Integers& shape);

}  // namespace resize_fix
