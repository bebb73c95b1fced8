#include "lib/resampler/lazy_tensor.h"

namespace resize_fix {

Constant LazyTensor::whole() const {
  Constant all{type, shape, Numbers(elementsOf(shape))};
  for (int64_t index = 0; double& value : all.values) value = roundedTo(type, at(index++));
  return all;
}

LazyTensor lazy(const Constant& constant) {
  return {constant.type, constant.shape,
          [&constant](int64_t index) { return constant.values.at(static_cast<size_t>(index)); }};
}

Integers positionIn(const Integers& shape, int64_t index) {
  Integers position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position[axis] = index % shape[axis];
  return position;
}

int64_t indexIn(const Integers& shape, const Integers& position) {
  int64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) index = index * shape[axis] + position[axis];
  return index;
}

int64_t broadcastIndex(const Integers& operand, const Integers& shape, int64_t index) {
  if (operand == shape) return index;
  int64_t place = 0;
  int64_t stride = 1;
  for (size_t back = 1; back <= operand.size(); ++back) {
    const int64_t own = operand[operand.size() - back];
    const int64_t length = shape[shape.size() - back];
    if (own != 1) place += index % length * stride;
    stride *= own;
    index /= length;
  }
  return place;
}

int64_t transposedIndex(const Integers& input, const Integers& order, int64_t index) {
  int64_t place = 0;
  for (size_t axis = order.size(); axis-- > 0;) {
    const auto from = static_cast<size_t>(order[axis]);
    int64_t offset = index % input[from];
    for (size_t later = from + 1; later < input.size(); ++later) offset *= input[later];
    place += offset;
    index /= input[from];
  }
  return place;
}

SplitIndex::SplitIndex(const Integers& shape, size_t firstAxis, size_t endAxis, int64_t index) {
  int64_t count = 1;
  for (size_t axis = firstAxis; axis < shape.size(); ++axis)
    (axis < endAxis ? count : run) *= shape[axis];
  after = index % run;
  middle = index / run % count;
  before = index / run / count;
}

}  // namespace resize_fix
