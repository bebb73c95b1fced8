// Remembers what the targets make of a node before it is tidied. Tidying may cure it, and --check
// must still foretell that the file as it stands would fail.
#include "passes/passes.h"

namespace resize_fix {

void judgeAsFound(const Site& site) {
  if (site.targets().isGeneric() || site.node.added ||
      site.context.verdictsAsFound.contains(&site.node))
    return;
  const auto resize = site.readRunnable();
  if (resize) site.context.verdictsAsFound.emplace(&site.node, site.targets().judge(*resize));
}

}  // namespace resize_fix
