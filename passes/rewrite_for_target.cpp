// Replaces a node that a target refuses, leaves to the CPU or miscomputes by the first form with
// the same sampling table that all targets take.
#include <fmt/ranges.h>

#include <algorithm>

#include "lib/forms/search.h"
#include "lib/forms/spelling.h"
#include "lib/graph/overridable.h"
#include "lib/repair/convert_model.h"
#include "lib/repair/parameters.h"
#include "lib/resize/write.h"
#include "lib/support/limits.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

Flag flagOf(const Site& site, const Verdict& verdict) {
  if (verdict.failure == Failure::Refused)
    return site.flag(Rule::TargetRefuses, "{}", verdict.reason);
  return site.flag(
      verdict.failure == Failure::LeftToCpu ? Rule::TargetFallsBack : Rule::TargetMiscomputes, "{}",
      verdict.reason);
}

Problem problemOf(const Site& site, const Resize& resize, int opset) {
  return {resize, site.targets(), opset, site.options().sizes != SizesOption::Never,
          site.targets().any(&Target::keepsQuantized) ? Quantization::around(site.graph, site.node)
                                                      : std::nullopt};
}

bool isSolvable(const Site& site) {
  const auto resize = site.readRunnable();
  return resize && (!site.targets().judge(*resize) ||
                    findRewrite(problemOf(site, *resize, resize->opset), site.options().rules));
}

// Fixes the overridable initializers that keep the node from being known, if that solves it.
bool fixDefaults(const Site& site, const Resize& resize) {
  Values defaults = overridablesBehind(site.graph, {resize.parameter, resize.roi});
  for (const bool alsoShapes : {false, true}) {
    for (const Value* each : alsoShapes ? overridablesShaping(*site.node.input(0)) : Values()) {
      if (std::ranges::count(defaults, each) == 0) defaults.push_back(each);
    }
    if (defaults.empty()) continue;
    bool solves = false;
    {
      const AssumeDefaults assumption(site.graph, defaults);
      solves = isSolvable(site);
    }
    if (solves) return fixOverridable(site, defaults, "the target needs a constant");
  }
  return false;
}

// Upsample and Resize-10 cannot say how they sample. Opset 11 can, and keeps the node a Resize.
bool raiseOpset(const Site& site, const Resize& resize) {
  constexpr int kOpset = 11;
  if (resize.opset >= kOpset || site.options().opset ||
      !site.options().rules.includes(Rule::Respell))
    return false;
  if (site.targets().judgeTensors(resize) ||
      findSpelling(problemOf(site, resize, resize.opset), resize))
    return false;
  return findSpelling(problemOf(site, resize, kOpset), resize) &&
         convertOpset(site.context, kOpset, "the target needs a Resize's sampling written out",
                      false);
}

std::string helpFor(const Site& site, const Resize& resize) {
  const std::string pin = inputShapeOptions(site.graph);
  if (resize.hasRuntimeParameters() && resize.parameter != nullptr &&
      (pin.empty() || origin(*resize.parameter).inputIndex))
    return fmt::format(
        "its scales, sizes or roi are known only at run time ('{}', from {}); export the model "
        "with constants",
        resize.parameter->name, describeMaker(*resize.parameter));
  if (resize.isStatic()) return "no form that the target takes computes the same";
  if (pin.empty())
    return "its shape does not follow from the model's inputs: a custom operator, a loop or the "
           "data decides it";
  return fmt::format("only a static shape would help: add {}, with your lengths for the names",
                     pin);
}

void leaveOrApproximate(const Site& site, const Problem& problem, Flag& flag) {
  flag.help(helpFor(site, problem.resize));
  // For a dynamic node the search is slow, and a static shape is the better advice.
  const bool wanted = site.options().unsafeFixes || problem.resize.isStatic();
  const auto nearest = wanted && site.options().rules.includes(Rule::Respell)
                           ? findApproximation(problem)
                           : std::nullopt;
  if (!nearest) {
    flag.leave();
    return;
  }
  const std::string action =
      fmt::format("write it as {}; the largest error is {:.3g} of the data's range{}",
                  nearest->resize.describe(), nearest->error,
                  problem.resize.isStatic() ? "" : ", at the lengths tried");
  if (flag.fix(FixKind::Unsafe, action)) writeResize(site.graph, site.node, nearest->resize);
}

// For a backend that we could not run, a user may have to try the other forms.
std::string otherForms(const Site& site, const Problem& problem, Rule chosen) {
  // Planning each form again is too slow for a hint where the table is long.
  constexpr double kMostEntries = 1 << 14;
  if (problem.resize.tableEntries() > kMostEntries) return "";
  RuleSelection rules = site.options().rules;
  // The forms that keep a Resize come first, so those before the chosen one have declined.
  for (const Rule form : {Rule::Respell, Rule::WrapResize, Rule::SplitAxes}) {
    if (form < chosen) rules.ignored.push_back(form);
  }
  rules.ignored.push_back(chosen);
  std::vector<std::string_view> names;
  while (const auto other = findRewrite(problem, rules)) {
    names.push_back(infoOf(other->form).name);
    rules.ignored.push_back(other->form);
  }
  return names.empty() ? ""
                       : fmt::format("if your device refuses that, try another form: --select {}",
                                     fmt::join(names, ", or --select "));
}

void reportUnjudged(const Site& site) {
  const auto resize = site.read();
  const bool generic = site.targets().isGeneric();
  if (resize && resize->isRunnable()) {
    site.flag(Rule::TooLarge,
              "its sampling table, for {} to {}, is past the limit of {} weights an axis or {} a "
              "model",
              describe(resize->inputShape()), describe(resize->outputShape()),
              limits::kTableEntries, limits::kModelTableEntries)
        .asNoteIf(generic)
        .leave();
  } else if (!generic && !site.context.hasOpenFault(site.node)) {
    site.flag(Rule::TargetRefuses,
              "it cannot be checked for the target, since only the run shows whether it has scales "
              "or sizes")
        .leave();
  }
}

}  // namespace

void rewriteForTarget(const Site& site) {
  auto resize = site.readRunnable();
  if (!resize) {
    reportUnjudged(site);
    return;
  }

  auto verdict = site.targets().judge(*resize);
  const auto found = site.context.verdictsAsFound.find(&site.node);
  const bool wasRight = found != site.context.verdictsAsFound.end() && !found->second;
  const std::optional<Verdict> shown =
      found != site.context.verdictsAsFound.end() && found->second ? found->second : verdict;
  if (!shown) return;
  Flag flag = flagOf(site, *shown);
  const auto settle = [&] { site.context.verdictsAsFound[&site.node].reset(); };
  // Writing the table of a node that is still broken into the graph would make the fault permanent.
  if (verdict &&
      (site.context.hasOpenFault(site.node) || !site.options().rules.includes(flag.rule()))) {
    flag.help("fix the node's other fault first").leave();
    return;
  }

  if (verdict && (raiseOpset(site, *resize) ||
                  (!resize->isStatic() && !isSolvable(site) && fixDefaults(site, *resize)))) {
    resize = site.node.removed ? std::nullopt : site.readRunnable();
    verdict = resize ? site.targets().judge(*resize) : std::nullopt;
  }
  if (!verdict || !resize) {
    if (flag.fix(FixKind::Exact, resize ? "write it as " + resize->describe() : "replace it"))
      settle();
    return;
  }

  const Problem problem = problemOf(site, *resize, resize->opset);
  const MaybeRewrite rewrite = findRewrite(problem, site.options().rules);
  const size_t editsBefore = site.graph.editCount();
  if (!rewrite) {
    Flag remaining = flagOf(site, *verdict);
    leaveOrApproximate(site, problem, remaining);
  } else {
    if (!rewrite->respelled && site.targets().hasUnrunBackend())
      flag.help(otherForms(site, problem, rewrite->form));
    if (flag.asNoteIf(wasRight).fix(
            FixKind::Exact, fmt::format("{} [{}]", rewrite->action, infoOf(rewrite->form).name)))
      applyRewrite(site.graph, site.node, problem, *rewrite);
  }
  if (site.graph.editCount() != editsBefore) settle();
}

}  // namespace resize_fix
