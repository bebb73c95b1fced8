#include "lib/forms/tensors.h"

#include <numeric>

namespace resize_fix {
namespace {

// Replaces 0 and -1 by actual dimensions if the tensor's shape is static, because converters handle
// those best.
Integers spelledOut(Integers shape, const Terms& input) {
  const auto lengths = integersOf(input);
  if (!lengths) return shape;
  int64_t others = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == kSameDimension) shape[axis] = lengths->at(axis);
    if (shape[axis] != kRestDimension) others *= shape[axis];
  }
  std::ranges::replace(shape, kRestDimension, static_cast<int64_t>(elementsOf(*lengths)) / others);
  return shape;
}

}  // namespace

Dimension::Dimension(const Number& number) : value(number) {
  if (const auto known = number.known()) value = toInteger(*known);
}

Dimension orRest(const Number& length) {
  return length.known() ? Dimension(length) : kRestDimension;
}

Number productOf(const Number& tensor, size_t first, size_t end) {
  Number product = tensor.length(first);
  for (size_t axis = first + 1; axis < end; ++axis) product = product * tensor.length(axis);
  return product;
}

Number reshaped(const Number& tensor, const std::vector<Dimension>& shape) {
  if (tensor.known()) return tensor;
  Integers numbers;
  Terms known;
  for (const Dimension& each : shape) {
    const auto* number = std::get_if<int64_t>(&each.value);
    if (number != nullptr) numbers.push_back(*number);
    known.push_back(number == nullptr || *number == kRestDimension ? Term()
                    : *number == kSameDimension                    ? tensor.shape().at(known.size())
                                                                   : Term::ofLength(*number));
  }
  if (numbers.size() == shape.size()) {
    numbers = spelledOut(numbers, tensor.shape());
    return numbers == integersOf(tensor.shape()) ? tensor : tensor.then(op::Reshape{numbers});
  }
  std::vector<Number> parts;
  for (Dimension each : shape) {
    // onnx2tf treats a 0 in a computed shape as a dimension of size 0.
    if (const auto* same = std::get_if<int64_t>(&each.value);
        same != nullptr && *same == kSameDimension)
      each = tensor.length(parts.size());
    const auto* number = std::get_if<int64_t>(&each.value);
    parts.push_back(number != nullptr ? tensor.calculator().tensor(Constant::integers({*number}))
                                      : std::get<Number>(each.value).then(op::Reshape{{1}}));
  }
  const Number list = parts.front().then(op::Concat{0}, {parts.begin() + 1, parts.end()});
  return tensor.then(op::ReshapeTo{known}, {list});
}

Number transposed(const Number& tensor, const Integers& order) {
  const auto shape = integersOf(tensor.shape());
  Integers moving;
  std::vector<Dimension> lengths;
  for (size_t axis = 0; shape && axis < order.size(); ++axis) {
    lengths.emplace_back(shape->at(static_cast<size_t>(order[axis])));
    if (shape->at(static_cast<size_t>(order[axis])) != 1) moving.push_back(order[axis]);
  }
  return shape && std::ranges::is_sorted(moving) ? reshaped(tensor, lengths)
                                                 : tensor.then(op::Transpose{order});
}

Number sliceAt(const Number& tensor, size_t axis, int64_t position) {
  return tensor.then(op::Slice{axis, position, position + 1});
}

Number positionsBelow(const Number& length, ElementType type) {
  const auto known = length.known();
  if (!known) return length.counted().as(type);
  Numbers positions(static_cast<size_t>(*known));
  std::iota(positions.begin(), positions.end(), 0.0);
  return length.calculator().tensor(Constant::list(type, positions));
}

}  // namespace resize_fix
