//   Resize<nearest>(x, 1.5)  ->  Gather(x, [0,0,1,2,2,3])
//
// Applies where every output reads one input.

#include "lib/forms/axis_tables.h"

namespace resize_fix {

Variants gather(const Problem& problem) {
  const auto addSteps = [](Plan& plan, const AxisTable& table) {
    return addGathers(plan, plan.result(), table);
  };
  return axisByAxis(problem, Tables::OnlyPick, addSteps, "replace it by one Gather an axis",
                    waysToGather());
}

}  // namespace resize_fix
