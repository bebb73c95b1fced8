//   Resize -> Slice -> Resize   ->   Resize -> Max(x, x) -> Slice -> Resize
//
// A backend's optimizer may spoil a node next to a Resize. Max(x, x) hides the pattern from it, and
// changes no value. The findings have the rules of the other faults on a target.
#include "passes/checks.h"

namespace resize_fix {

Diagnostics checkNeighbours(const Site& site) {
  Diagnostics all;
  for (const auto& [neighbour, verdict] : site.targets().judgeNeighbours(site.graph, site.node)) {
    const Value* input = neighbour->input(0);
    // ONNX Runtime's float16 converter writes an invalid model for a Max that reads one name twice.
    const Operand barrier = Operand::op("Max", {input, Operand::op("Identity", {input})});
    all += site.flag(verdict.rule(), "{}: {}", verdict.reason, neighbour->label())
               .fix(FixKind::Exact,
                    "put Max(x, x) before that node, which hides the pattern and changes no value",
                    edit::Rewire::of(*neighbour, 0, barrier));
  }
  return all;
}

}  // namespace resize_fix
