//   Resize(x, "", Constant<[1,1,2,2]>())  ->  Resize(x, "", initializer [1,1,2,2])
#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kConstantNode{.rule = Rule::ConstantNode,
                                    .code = "RF110",
                                    .name = "constant-node",
                                    .severity = Severity::Note,
                                    .summary = "A Constant node feeds the Resize",
                                    .explanation = R"(
The value becomes an initializer. ONNX Runtime's QNN quantizer configuration quantizes the output of
every Constant node, scales included, and leaves initializers alone. So running the tool before the
quantizer prevents `quantized-scales`.)",
                                    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y) {
  scales = Constant<value = float[4] {1, 1, 2, 2}>()
  y = Resize(x, "", scales)
})onnx"}};

Diagnostics checkConstantNodes(const Site& site) {
  // A function has no initializers, nor has a subgraph before IR version 4.
  if (!site.tidies() || !site.graph.canHoldInitializers(*site.node.scope)) return {};
  Diagnostics all;
  for (const KnownList& list : knownLists(site)) {
    if (const Node* node = list.value->madeBy({"Constant"}))
      all +=
          list.store(site, site.flag(Rule::ConstantNode,
                                     "the {} input comes from {}, which a quantizer would quantize",
                                     list.role, node->label()));
  }
  return all;
}

}  // namespace resize_fix
