// Loading has moved them already, since such a model has no graph to work on.
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "passes/passes.h"

namespace resize_fix {

void keepMovedCasts(Context& context) {
  const std::vector<std::string>& outputs = context.graph.movedCasts();
  if (outputs.empty()) return;
  const std::string problem =
      fmt::format("the main graph has {} of values that only a subgraph has, starting with '{}'",
                  counted(outputs.size(), "Cast"), outputs.front());
  if (!context.flag(nullptr, Rule::StrayCast, "{}", problem)
           .fix(FixKind::Repair, "move each into that subgraph"))
    throw Error("{} (missing input); the rule stray-cast repairs that", problem);
  for (const Scope& scope : context.graph.scopes()) {
    if (scope.graph != nullptr) context.graph.keepAsLoaded(scope);
  }
}

}  // namespace resize_fix
