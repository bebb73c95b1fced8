//   Add(Resize(MaxPool(x), 2), x)  fits only where x's lengths are even
//
// The fix takes the lengths from the skip connection.
#include <fmt/ranges.h>

#include "lib/gate/convert_model.h"
#include "lib/gate/parameters.h"
#include "lib/gate/search.h"
#include "passes/passes.h"

namespace resize_fix {

void noteOddLengths(const Site& site) {
  // The fix changes nothing at the lengths that fit, so there it is the one way to run at all.
  const bool isRefused = site.targets().needsLengthsToFit();
  if (site.options().onlySurveys && !isRefused && !site.options().unsafeFixes) return;
  const auto resize = site.context.hasOpenFault(site.node) ? std::nullopt : site.readRunnable();
  if (!resize || resize->hasTables() || resize->hasRuntimeParameters()) return;
  auto sizes = resize->withSizes();
  if (!sizes) return;

  const Evidence evidence(site, false);
  const Symbols& symbols = site.graph.inference().symbols();
  std::map<size_t, Expectation> lengths;
  std::vector<std::string> conditions;
  Resize fitted = *sizes;
  for (const size_t axis : resize->changedAxes()) {
    const Term length = resize->outputLength(axis);
    for (const Expectation& each : evidence.neighbours(axis)) {
      const auto relation = symbols.relate(length, each.length);
      if (!relation || length.equals(each.length) || std::abs(relation->slope() - 1) > 1e-6 ||
          (each.neighbour != nullptr && dependsOn(site.graph, *each.neighbour, site.node)))
        continue;
      const std::string condition = describeProportion(site.graph, *relation);
      if (condition.empty() || relation->isAlwaysProportional()) continue;
      conditions.push_back(condition);
      lengths.emplace(axis, each);
      fitted.axes[axis].scaleOrSize = each.length;
      fitted.axes[axis].relation = symbols.relate(resize->axes[axis].input, each.length);
      break;
    }
  }
  if (lengths.empty()) return;

  constexpr int kOpset = 11;
  const Options& options = site.options();
  // Any tensor stands in for the sizes that the fix would compute.
  fitted.parameter = site.node.input(0);
  fitted.opset = std::max(resize->opset, kOpset);
  fitted.isUpsample = false;
  fitted.kernel = resize->kernel.at(2);
  const LengthRepair repair(site, *sizes, lengths);
  const bool isOffered = repair.isPossible() && options.sizes != SizesOption::Never &&
                         options.opset.value_or(kOpset) >= kOpset &&
                         (!site.targets().judge(fitted) || Search(site, fitted).find());
  const bool needsOpset = isOffered && resize->opset < kOpset;
  // The next round finds the node again, in an opset that has sizes.
  if (needsOpset && (isRefused || site.context.allowsUnsafeFixes()) &&
      options.rules.includes(Rule::OddLengths) &&
      convertOpset(site.context, kOpset, "a Resize needs sizes to fit its skip connection", false))
    return;

  Flag flag = site.flag(Rule::OddLengths, "its output fits {}, where {}, but not at every length{}",
                        lengths.begin()->second.source, fmt::join(conditions, " and "),
                        isRefused ? ", so the target refuses the model" : "");
  if (isRefused) flag.as(Severity::Error);
  if (!isOffered || (needsOpset && (isRefused || options.unsafeFixes))) {
    flag.leave();
  } else if (flag.fix(isRefused ? FixKind::Repair : FixKind::Unsafe,
                      "take the lengths from that tensor")) {
    repair.apply();
  }
}

}  // namespace resize_fix
