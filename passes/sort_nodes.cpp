// The graph layer sorts nodes as it loads them. This keeps that order in the file, and says so.
#include "passes/passes.h"

namespace resize_fix {

void sortLateNodes(Context& context) {
  if (context.resizeOutputs().empty()) return;
  for (const Scope& scope : context.graph.scopes()) {
    if (!scope.wasUnsorted) continue;
    const char* where = scope.isMain() ? "the graph" : "its body";
    if (context
            .flag(scope.owner, Rule::UnsortedNodes, "the nodes of {} are not in topological order",
                  where)
            .fix(FixKind::Exact, "sort them"))
      context.graph.keepAsLoaded(scope);
  }
}

}  // namespace resize_fix
