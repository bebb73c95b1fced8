// Float16 converters write a Cast once for each node that reads it.
#include <map>

#include "passes/passes.h"

namespace resize_fix {
namespace {

void dropRepeats(Context& context, const Scope& scope) {
  std::map<size_t, std::pair<const Node*, size_t>> counts;
  for (const Node* node : scope.repeats)
    ++counts.try_emplace(node->serial, node, 1).first->second.second;
  for (const auto& [serial, entry] : counts) {
    const auto [node, count] = entry;
    if (context
            .flag(node, Rule::RepeatedNode, "the file has this node {} times, with the output '{}'",
                  count, node->output()->name)
            .fix(FixKind::Repair, "keep the first"))
      context.graph.keepAsLoaded(scope);
  }
}

void renameCasts(Context& context, const Scope& scope) {
  std::unordered_set<std::string> names;
  for (const Node* node : scope.nodes) {
    if (!node->is({"Cast"}) || node->name().empty() || names.insert(node->name()).second) continue;
    if (context.flag(node, Rule::RepeatedNode, "another Cast has the same name")
            .fix(FixKind::Repair, "rename it"))
      context.graph.rename(*node);
  }
}

}  // namespace

void dropRepeatedNodes(Context& context) {
  for (const Scope& scope : context.graph.scopes()) {
    dropRepeats(context, scope);
    renameCasts(context, scope);
  }
}

}  // namespace resize_fix
