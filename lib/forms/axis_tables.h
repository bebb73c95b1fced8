#pragma once

#include "lib/forms/form.h"

// What the forms that replace a Resize, one axis after the other, have in common.
namespace resize_fix {

// The table of one static axis, without the outputs at either end that lie outside a crop.
struct AxisTable {
  size_t axis;
  int64_t inputLength;
  std::vector<Row> rows;
  int64_t outsideBefore = 0;
  int64_t outsideAfter = 0;
  // No output is inside; `rows` holds one to pad from, which is cut off afterwards.
  bool allOutside = false;

  static std::optional<AxisTable> of(const Resize& resize, size_t axis);
  [[nodiscard]] size_t taps() const;
  [[nodiscard]] bool onlyPicks() const { return taps() == 1; }
  [[nodiscard]] Integers firstInputs() const;
};

// The changed axes: those that shrink first, and the innermost while the tensor is smallest.
std::vector<size_t> cheapestOrder(const Resize& resize);
// In that order, without those that turn out to copy. Nothing if one is dynamic.
std::optional<std::vector<AxisTable>> axisTablesOf(const Resize& resize);

// The type to interpolate in; nothing for data that cannot be.
std::optional<ElementType> arithmeticType(ElementType data);
// From `arithmetic` to `data`, rounding to the nearest integer that it can hold.
const Value* castBack(Builder& builder, const Value* value, ElementType arithmetic,
                      ElementType data);

// Gather, Mul and Add for one axis of a tensor of this rank.
const Value* addWeightedGather(Emitter& emitter, const Value* data, const AxisTable& table,
                               size_t rank, ElementType type);

// Runs `step` for each table in the type that it needs, then adds the outputs outside a crop.
using AxisStep = std::function<const Value*(Emitter&, const Value* data, const AxisTable&,
                                            size_t rank, ElementType)>;
Rewrite::Emit axisByAxis(const Resize& resize, std::vector<AxisTable> tables, AxisStep step);

}  // namespace resize_fix
