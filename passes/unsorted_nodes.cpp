// The graph layer sorts nodes as it loads them. This keeps that order in the file, and says so.
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kUnsortedNodes{
    .rule = Rule::UnsortedNodes,
    .code = "RF101",
    .name = "unsorted-nodes",
    .severity = Severity::Note,
    .summary = "A node stands before the node that makes its input",
    .explanation = R"(
Float16 converters append their Cast nodes at the end of the graph. ONNX Runtime sorts them when it
loads the model; onnx's checker and most other backends do not. The fix moves only the late nodes.)",
    .cures = {"Nodes in a graph must be topologically sorted"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize(positive, "", scales)
  positive = Relu(x)
})onnx"}};

Diagnostics checkNodeOrder(const Context& context) {
  Diagnostics all;
  for (const Scope& scope : context.graph.scopes()) {
    if (scope.wasUnsorted && !context.resizeOutputs().empty())
      all += context
                 .flag(scope.owner, Rule::UnsortedNodes,
                       "the nodes of {} are not in topological order",
                       scope.isMain() ? "the graph" : "its body")
                 .fix(FixKind::Exact, "sort them", edit::KeepAsLoaded{&scope});
  }
  return all;
}

}  // namespace resize_fix
