#pragma once

#include "lib/forms/forms.h"

// What the forms that write a static table into the graph have in common.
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

  // The axis must have a table.
  static AxisTable of(const Resize& resize, size_t axis);

  [[nodiscard]] size_t taps() const;
  [[nodiscard]] Integers firstInputs() const;
};

// The changed axes: those that shrink first, and the innermost while the tensor is smallest.
std::vector<size_t> cheapestOrder(const Resize& resize);

// The type to interpolate in; nothing for data that cannot be.
std::optional<ElementType> arithmeticType(ElementType data);

// Adds the steps for one table to a plan. False if the table is too large for them.
using AxisSteps = std::function<bool(Plan&, const AxisTable&)>;

enum class Tables : uint8_t { OnlyPick, Interpolate };

// Plans that work through the node's tables, in the type that they need, and then add the outputs
// outside a crop. Where the targets were timed, each axis gets the fastest of `ways`, in the
// fastest order; otherwise `addSteps`. Above rank 4, a second plan sees the data as [before, axis,
// after].
Variants axisByAxis(const Problem& problem, Tables wanted, const AxisSteps& addSteps,
                    const std::string& action, const std::vector<AxisSteps>& ways = {});

// One Gather, or with more taps a Gather, Mul and Add for each, on `data`. `quantization` picks the
// arithmetic that rounds least.
bool addGathers(Plan& plan, StepId data, const AxisTable& table,
                const std::optional<Quantization>& quantization = {});
// Those, on the result so far, in each layout that may be fastest.
std::vector<AxisSteps> waysToGather();

}  // namespace resize_fix
