//   Resize<nearest>(x, 1.5)  ->  Concat(x[0:1], x[0:3], x[2:4])
//
// What the form gather does, for backends that have no Gather.

#include "lib/forms/axis_tables.h"

namespace resize_fix {

Variants sliceConcat(const Problem& problem) {
  const auto addSteps = [](Plan& plan, const AxisTable& table) {
    return addSlices(plan, table.axis, table.firstInputs());
  };
  return axisByAxis(problem, Tables::OnlyPick, addSteps, "replace it by Slice and Concat");
}

}  // namespace resize_fix
