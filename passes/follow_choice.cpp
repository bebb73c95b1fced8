// Writes what the search on a runner has chosen for a node, or wants to try next.
#include "lib/gate/search.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

struct Followed {
  std::unordered_set<const Choice*> choices;
};

}  // namespace

void followChoice(const Site& site) {
  const Choice* choice = site.choice();
  if (choice == nullptr || !choice->verdict || site.context.hasOpenFault(site.node)) return;
  const auto resize = site.readRunnable();
  if (!resize || !site.context.stateOf<Followed>().choices.insert(choice).second) return;

  const auto known = site.targets().judge(*resize);
  Flag flag = site.flag(choice->verdict->rule(), "{}{}", known ? known->reason + "; " : "",
                        choice->verdict->reason);
  if (choice->recipe == nullptr) {
    // The passes that tidy have made the edit.
    std::ignore = flag.fix(FixKind::Exact, "write it as " + resize->describe());
  } else if (const auto rewrite = rewriteBy(*choice->recipe, site, *resize, resize->opset);
             rewrite && flag.fix(rewrite->namedFix())) {
    rewrite->apply(site.graph, site.node);
  }
}

}  // namespace resize_fix
