#include "lib/target/traits.h"

#include <algorithm>

namespace resize_fix::traits {

bool coordinatesIn(const Resize& resize, std::initializer_list<Coordinates> values) {
  return std::ranges::count(values, resize.kernel.coordinates) > 0;
}

bool roundingIn(const Resize& resize, std::initializer_list<Rounding> values) {
  return std::ranges::count(values, resize.kernel.rounding) > 0;
}

bool typeIn(const Resize& resize, std::initializer_list<ElementType> types) {
  return resize.type == ElementType::Unknown || std::ranges::count(types, resize.type) > 0;
}

bool changes(const Resize& resize, size_t axis) {
  if (axis >= resize.rank()) return false;
  const Axis& each = resize.axes[axis];
  if (const auto span = resize.span(axis)) return span->scale != Ratio();
  if (const auto factor = resize.wholeFactor(axis)) return factor != Ratio();
  // A fixed size for a length that we could not derive is most likely that length.
  return each.request.isConstant() && (!resize.bySizes || each.input.varies);
}

bool shrinks(const Resize& resize, size_t axis) {
  if (!changes(resize, axis)) return false;
  if (const auto span = resize.span(axis)) return span->scale.value() < 1;
  return resize.bySizes ? !resize.wholeFactor(axis) : resize.axes[axis].request.factor < 1;
}

bool changesBatchOrChannels(const Resize& resize) {
  return changes(resize, 0) || changes(resize, 1);
}

bool extrapolates(const Resize& resize) {
  const auto outside = [](const Term& bound) {
    return !bound.isConstant() || bound.factor < 0 || bound.factor > 1;
  };
  return std::ranges::any_of(resize.axes, [&](const Axis& axis) {
    return outside(axis.roiStart) || outside(axis.roiEnd);
  });
}

void useOutputOverInput(Resize& resize) {
  resize = resize.withSizes().value_or(resize);
}

const Misreading kUsesOutputOverInput{"samples with output over input length in place of the scale",
                                      useOutputOverInput};

const Misreading kReadsResize10AsOpset11{"reads Resize-10 with the defaults of opset 11",
                                         [](Resize& resize) {
                                           if (resize10(resize))
                                             resize.kernel = {.mode = resize.kernel.mode};
                                         }};

}  // namespace resize_fix::traits
