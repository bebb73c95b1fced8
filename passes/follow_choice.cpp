// Writes what the search on a runner has chosen for a node, or wants to try next.
#include "lib/gate/search.h"
#include "passes/checks.h"

namespace resize_fix {

namespace {

struct Followed {
  std::unordered_set<const Choice*> choices;
};

}  // namespace

Diagnostics followChoice(const Site& site) {
  const Choice* choice = site.choice();
  if (choice == nullptr || !choice->verdict || site.hasOpenFault()) return {};
  const auto resize = site.readRunnable();
  if (!resize || !site.context.stateOf<Followed>().choices.insert(choice).second) return {};

  const auto known = site.targets().judge(*resize);
  Diagnostic found = site.flag(choice->verdict->rule(), "{}{}", known ? known->reason + "; " : "",
                               choice->verdict->reason);
  // The clean-up passes have already made the edit.
  if (!choice->plan) return found.fix({FixKind::Exact, "write it as " + resize->describe()}, {});
  const auto rewrite = Search(site, *resize).findAlternative(*choice->plan);
  return rewrite ? found.fix(*rewrite) : Diagnostics();
}

}  // namespace resize_fix
