#include "lib/forms/layouts.h"

namespace resize_fix {

bool moves(Layout layout, size_t axis, size_t rank) {
  if (layout == Layout::BeforeLast) return rank > 1 && axis + 1 == rank;
  return layout == Layout::First ? axis > 1 : layout == Layout::Last && axis + 1 < rank;
}

StepId inLayout(Plan& plan, StepId data, size_t axis, Layout layout,
                const std::function<StepId(StepId data, size_t axis)>& addSteps) {
  const size_t rank = plan.steps[data].shape.size();
  if (!moves(layout, axis, rank)) return addSteps(data, axis);
  const size_t place = layout == Layout::First ? 0 : layout == Layout::Last ? rank - 1 : rank - 2;
  const auto transpose = [&](StepId input, size_t from, size_t to) {
    return plan.add(
        op::Transpose{layout == Layout::Last ? swapWithLast(axis, rank) : moveAxis(from, to, rank)},
        {input});
  };
  return transpose(addSteps(transpose(data, axis, place), place), place, axis);
}

}  // namespace resize_fix
