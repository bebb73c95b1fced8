// Float16 converters write a Cast once for each node that reads it.
#include <map>

#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kRepeatedNode{
    .rule = Rule::RepeatedNode,
    .code = "RF112",
    .name = "repeated-node",
    .severity = Severity::Error,
    .summary = "A node is written twice, or two nodes have one name",
    .explanation = R"(
Float16 converters add one Cast for each Resize that shares a list, all with the same name and output. Of
nodes that are alike in every field, the first is kept. A Cast that only shares its name gets a new one.)",
    .cures = {"two nodes with same node name", "Duplicate definition of name"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<double[4] factors = {1, 1, 2, 2}> {
  [cast] scales = Cast<to = 1>(factors)
  [cast] scales = Cast<to = 1>(factors)
  y = Resize(x, "", scales)
})onnx"}};

Diagnostics checkRepeatedNodes(const Context& context) {
  Diagnostics all;
  for (const Scope& scope : context.graph.scopes()) {
    std::map<size_t, std::pair<const Node*, size_t>> counts;
    for (const Node* node : scope.repeats)
      ++counts.try_emplace(node->serial, node, 1).first->second.second;
    for (const auto& [serial, entry] : counts) {
      const auto [node, count] = entry;
      all += context
                 .flag(node, Rule::RepeatedNode,
                       "the file has this node {} times, with the output '{}'", count,
                       node->output()->name)
                 .fix(FixKind::Repair, "keep the first", edit::KeepAsLoaded{&scope});
    }
    std::unordered_set<std::string> names;
    for (const Node* node : scope.nodes) {
      if (node->is({"Cast"}) && !node->name().empty() && !names.insert(node->name()).second)
        all += context.flag(node, Rule::RepeatedNode, "another Cast has the same name")
                   .fix(FixKind::Repair, "rename it", edit::Rename{node});
    }
  }
  return all;
}

}  // namespace resize_fix
