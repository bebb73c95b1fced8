#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/graph/element_type.h"

namespace onnx {
class TensorProto;
}

namespace resize_fix {

using Integers = std::vector<int64_t>;
using Numbers = std::vector<double>;

// A tensor of parameters: dimensions, scales, indices or interpolation weights.
struct Constant {
  ElementType type = ElementType::Float;
  Integers shape;
  Numbers values;

  static Constant scalar(ElementType type, double value) { return {type, {}, {value}}; }
  static Constant list(ElementType type, Numbers values);
  static Constant integers(const Integers& values);
};

// The number of elements. The caller must know that the product does not overflow.
size_t elementsOf(const Integers& shape);

// Clamps to the range of int64, as the "to the end" of a Slice needs. NaN gives 0.
int64_t toInteger(double value);

// Whether Constant can hold a tensor of this type.
bool isDecodable(ElementType type);
// The tensor must hold its own data, and the amount of data must match its shape.
Constant decode(const onnx::TensorProto& tensor);
void encode(const Constant& constant, onnx::TensorProto& tensor);

}  // namespace resize_fix
