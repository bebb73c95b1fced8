#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/graph/node.h"

// Shapes as the file declares them. They may be stale, so they are not used to decide that a shape
// is static.
namespace resize_fix {

struct DeclaredLength {
  std::optional<int64_t> length;
  std::string name;

  bool operator==(const DeclaredLength&) const = default;
};
using DeclaredShape = std::vector<DeclaredLength>;

std::optional<DeclaredShape> shapeIn(const onnx::ValueInfoProto& valueInfo);
ElementType typeIn(const onnx::ValueInfoProto& valueInfo);

// The declared shape of an input. A dimension whose name is a number, such as "1", counts as that
// number.
std::optional<DeclaredShape> inputShapeOf(const Value& input);

// From the value's first value_info that has one.
std::optional<DeclaredShape> declaredShape(const Value& value);
ElementType declaredType(const Value& value);

DeclaredShape declaredShapeOf(const Integers& shape);
// Dynamic dimensions are named d0, d1 and so on, by their places in `named`, to which new ones are
// added.
DeclaredShape declaredShapeOf(const Terms& shape, Terms& named);
// "[n,3,8,?]"
std::string describe(const DeclaredShape& shape);

void writeShape(onnx::ValueInfoProto& valueInfo, const DeclaredShape& shape);
void writeValueInfo(onnx::ValueInfoProto& valueInfo, const std::string& name, ElementType type,
                    const Integers& shape);

}  // namespace resize_fix
