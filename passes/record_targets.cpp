// Records in the model that it was changed for a backend, so that a later run without a target does
// not undo the changes.
#include <fmt/ranges.h>

#include "passes/checks.h"

namespace resize_fix {

Diagnostics recordTargets(const Context& context) {
  const Request& options = context.options;
  const bool followsRun =
      options.hasRunner || (!options.namesBackend() && !options.choices.empty());
  if ((!options.namesBackend() && !followsRun) || context.graph.editCount() == 0 ||
      options.extent != Request::Extent::Everything)
    return {};
  std::vector<std::string> names =
      options.targets.isGeneric() ? std::vector<std::string>() : options.targets.names();
  if (followsRun) names.emplace_back("runner");
  return context.flag(nullptr, Rule::TargetAdvice, "")
      .fix(FixKind::Exact, "",
           edit::SetMetadata{kTargetKey, fmt::format("{}", fmt::join(names, ","))})
      .silent();
}

}  // namespace resize_fix
