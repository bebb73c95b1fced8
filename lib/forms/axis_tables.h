#pragma once

#include "lib/forms/forms.h"

// Code shared by the replacements that write a static table into the graph.
namespace resize_fix {

// The table of one static axis, without the outputs at either end that lie outside a crop.
struct AxisTable {
  size_t axis;
  int64_t inputLength;
  std::vector<Row> rows;
  int64_t outsideBefore = 0;
  int64_t outsideAfter = 0;
  // No output is inside the input. `rows` then holds one row to pad from, which is cut off
  // afterwards.
  bool allOutside = false;

  // The axis must have a table.
  static AxisTable of(const Resize& resize, size_t axis);

  [[nodiscard]] size_t taps() const;
  [[nodiscard]] Integers firstInputs() const;
};

// The changed axes in the cheapest order: shrinking axes come first, and the innermost axis is
// processed while the tensor is smallest.
std::vector<size_t> cheapestOrder(const Resize& resize);

// The type to interpolate in. Returns nothing for data that cannot be interpolated.
std::optional<ElementType> arithmeticType(ElementType data);

// Adds the operations for one table to a plan. Returns false if the table is too large for them.
using AxisSteps = std::function<bool(Plan&, const AxisTable&)>;

enum class Tables : uint8_t { OnlyPick, Interpolate };

// Plans that apply the node's tables one axis at a time, in the type that the tables need, and then
// add the outputs outside a crop. If the targets have timings, each axis uses the fastest of
// `ways`, and the axes are in the fastest order. Otherwise each axis uses `addSteps`. Above rank 4,
// a second plan reshapes the data to [before, axis, after].
Variants axisByAxis(const Problem& problem, Tables wanted, const AxisSteps& addSteps,
                    const std::string& action, const std::vector<AxisSteps>& ways = {});

// Adds one Gather on `data` or, if there are several taps, a Gather, Mul and Add per tap. With
// `quantization`, it chooses the arithmetic with the least rounding error.
bool addGathers(Plan& plan, StepId data, const AxisTable& table,
                const std::optional<Quantization>& quantization = {});
// addGathers() on the result so far, in each layout that may be the fastest.
std::vector<AxisSteps> waysToGather();

}  // namespace resize_fix
