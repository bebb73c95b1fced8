// Replaces a node that a target refuses, leaves to the CPU or miscomputes by the first form with
// the same sampling table that all targets take.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/analysis/overridable.h"
#include "lib/analysis/upstream.h"
#include "lib/gate/convert_model.h"
#include "lib/gate/parameters.h"
#include "lib/gate/pins.h"
#include "lib/gate/search.h"
#include "lib/resize/write.h"
#include "lib/support/limits.h"
#include "lib/target/onnx_runtime.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// What the targets made of each node before it was tidied. Tidying may cure it, and --check must
// still foretell that the file as it stands would fail.
struct AsFound {
  size_t repairs;
  std::optional<Verdict> verdict;
  // Kept only with a verdict, to prove what cures it.
  std::optional<Resize> resize{};
};
using Verdicts = std::unordered_map<const Node*, AsFound>;

size_t repairsOf(const Site& site) {
  return site.context.repairsOf(site.node.output()).size();
}

// Null if the node was not judged, or has been repaired since.
const AsFound* asFound(const Site& site) {
  const auto& verdicts = site.context.stateOf<Verdicts>();
  const auto found = verdicts.find(&site.node);
  return found != verdicts.end() && found->second.repairs == repairsOf(site) ? &found->second
                                                                             : nullptr;
}

// Tidying, or a newer opset, has already made the node one that the targets take.
Fix cureOf(const AsFound* found, Resize now) {
  if (!now.hasRuntimeParameters() && !now.spelling.axes) now.parameter = now.roi = nullptr;
  const auto proof =
      found != nullptr && found->resize ? proveUnmoved(*found->resize, now) : std::nullopt;
  return {FixKind::Exact, "write it as " + now.describe(), proof.value_or(FixProof::None)};
}

// A repair must not leave a node that ONNX Runtime miscomputes, whatever the targets.
std::optional<Verdict> judge(const Site& site, const Resize& resize) {
  auto verdict = site.targets().judge(resize);
  if (verdict || repairsOf(site) == 0 || !onnxRuntimeMiscomputes(resize)) return verdict;
  return Verdict{Failure::Miscomputed, "once it is repaired, ONNX Runtime would miscompute it"};
}

// With each target's complaint. One that is ignored must not hide another.
Flag flagOf(const Site& site, const Resize& resize, const Verdict& verdict) {
  std::vector<Complaint> complaints = site.targets().complaintsAbout(resize, verdict);
  std::erase_if(complaints,
                [&](const Complaint& each) { return !site.options().rules.includes(each.rule); });
  if (complaints.empty()) return site.flag(verdict.rule(), "{}", verdict.reason);
  Flag flag =
      site.flag(complaints.front().rule, "{}",
                fmt::join(complaints | std::views::transform(&Complaint::reason), "; and "));
  flag.from(std::move(complaints));
  return flag;
}

// Fixes the overridable initializers that keep the node from being known, if that solves it.
bool fixDefaults(const Site& site, const Resize& resize) {
  Values defaults = overridablesBehind(site.graph, {resize.parameter, resize.roi});
  for (const Value* each :
       resize.readsConstant ? upstreamOf({site.node.input(0)}, isComputedFromValues) : Values()) {
    if (each->overridable && std::ranges::count(defaults, each) == 0) defaults.push_back(each);
  }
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

constexpr int kRaisedOpset = 11;

// Upsample and Resize-10 cannot say how they sample. Opset 11 can, and keeps the node a Resize.
bool raiseOpsetToRespell(const Site& site, const Resize& resize) {
  if (resize.opset >= kRaisedOpset || site.options().opset ||
      !site.options().rules.includes(Rule::Respell))
    return false;
  const auto canRespell = [&](int opset) {
    return Search(site, resize, opset, site.targets()).findAmong({Form::Respell}).has_value();
  };
  return !canRespell(resize.opset) && canRespell(kRaisedOpset) &&
         convertOpset(site.context, kRaisedOpset,
                      "the target needs a Resize's sampling written out", false);
}

// A table that the graph computes needs operators that old opsets lack.
bool raiseOpsetToReplace(const Site& site, const Resize& resize) {
  return resize.opset < kRaisedOpset && !site.options().opset && !resize.hasTables() &&
         Search(site, resize, kRaisedOpset, site.targets()).find() &&
         convertOpset(site.context, kRaisedOpset, "what replaces a Resize needs newer operators",
                      false);
}

std::string helpFor(const Site& site, const Resize& resize) {
  if (site.options().onlySurveys) return "";
  const bool isKnown = resize.isStatic() && !resize.hasRuntimeParameters();
  if (const auto names = site.targets().newestReleases(); isKnown && !names.empty()) {
    const TargetSet newest(names);
    if (!newest.judge(resize) || Search(site, resize, resize.opset, newest).find())
      return fmt::format("no form suits every release; if yours is the newest, use --target {}",
                         fmt::join(names, ","));
  }
  if (const std::string command = isKnown ? "" : commandWithPins(site); !command.empty())
    return "pin what the target cannot leave open, with your own numbers for these: " + command;
  for (const Value* input : isKnown ? std::vector<Value*>() : site.graph.main().inputs) {
    if (!site.graph.facts(*input).shape && !site.graph.facts(*input).container)
      return fmt::format("the input '{0}' has no shape; give it one with --input-shape {0}:LENGTHS",
                         input->name);
  }
  if (resize.hasRuntimeParameters() && resize.parameter != nullptr &&
      inputShapeOptions(site.context).empty())
    return fmt::format(
        "its scales, sizes or roi are known only at run time ('{}', from {}); export the model "
        "with constants",
        resize.parameter->name, describeMaker(*resize.parameter));
  if (isKnown) return "no form that the target takes computes the same; -v says why each declines";
  return "pinning the inputs does not help: no form that the target takes computes the same, or a "
         "custom operator, a loop or the data decides its shape";
}

// Sizes that follow the input's lengths, such as a skip connection's, are a constant scale at most
// lengths. Returns whether that was offered.
bool offerConstantScales(const Site& site, const Resize& resize, Flag& flag) {
  if (!resize.bySizes || !std::ranges::all_of(resize.axes, &Axis::hasConstantRoi)) return false;
  Resize others = resize;
  for (Axis& axis : others.axes) {
    if (axis.relation) axis.scaleOrSize = axis.input;
  }
  auto scales = others.withScales();
  std::vector<std::string> conditions;
  for (size_t axis = 0; scales && axis < resize.rank(); ++axis) {
    const auto& relation = resize.axes[axis].relation;
    if (!relation) continue;
    conditions.push_back(describeProportion(site.graph, *relation));
    scales->axes[axis].scaleOrSize = Term::of(roundedTo(ElementType::Float, relation->slope()));
  }
  if (!scales || conditions.empty() || std::ranges::count(conditions, "") > 0) return false;
  setWrittenSpelling(*scales, resize.spelling.emptyRoiTensor);
  if (site.targets().judge(*scales) && !Search(site, *scales).find()) return false;
  if (flag.fix(FixKind::Unsafe,
               fmt::format("use the constant scales {}, which give the same where {}; at other "
                           "lengths the model may fail or be wrong",
                           describe(scales->scalesOrSizes()), fmt::join(conditions, " and "))))
    writeResize(site.graph, site.node, *scales);
  return true;
}

void leaveOrApproximate(const Site& site, const Resize& resize, Flag& flag) {
  if (site.options().onlySurveys && !site.options().unsafeFixes) {
    flag.leave();
    return;
  }
  flag.help(helpFor(site, resize));
  // Trying pins has the graph derive its lengths anew.
  if (offerConstantScales(site, site.read().value_or(resize), flag)) return;
  // For a dynamic node the search is slow, and a static shape is the better advice.
  const bool wanted = site.options().unsafeFixes || resize.isStatic();
  const auto nearest = wanted && site.options().rules.includes(Rule::Respell)
                           ? Search(site, resize).approximate()
                           : std::nullopt;
  if (!nearest) {
    flag.leave();
    return;
  }
  const std::string action = fmt::format(
      "write it as {}; the largest error is {:.3g} of the data's range{}{}",
      nearest->resize.describe(), nearest->error, resize.isStatic() ? "" : ", at the lengths tried",
      resize.kernel.mode == Mode::Nearest && nearest->resize.kernel.mode != Mode::Nearest
          ? ", but an infinity would spread to its neighbours"
          : "");
  if (flag.fix(FixKind::Unsafe, action)) writeResize(site.graph, site.node, nearest->resize);
}

// Where nothing stays on the NPU, a model that builds and is right is still the better one.
bool replaceWithHelpOfCpu(const Site& site, const Resize& resize) {
  if (!site.targets().runsRestOnCpu()) return false;
  const TargetSet lenient = site.targets().withHelpOfCpu();
  const auto verdict = lenient.judge(resize);
  const auto rewrite = verdict ? Search(site, resize, resize.opset, lenient).find() : std::nullopt;
  if (!rewrite || !flagOf(site, resize, *verdict).fix(rewrite->namedFix())) return false;
  // A Resize that stays is found again in the next round.
  if (!keepsResize(rewrite->form()))
    site.flag(Rule::TargetFallsBack, "some of what replaces it may be left to the CPU")
        .help(helpFor(site, resize))
        .leaveForGood();
  rewrite->apply(site.graph, site.node);
  return true;
}

// For a backend that we could not run, a user may have to try the other forms.
std::string otherForms(const Site& site, const Resize& resize, Form chosen) {
  // Planning each form again is too slow for a hint where the table is long.
  constexpr double kMostEntries = 1 << 14;
  if (site.options().onlySurveys || resize.tableEntries() > kMostEntries) return "";
  std::vector<std::string_view> names;
  for (const Form form : site.targets().forms()) {
    // The forms that keep a Resize come first, so those before the chosen one have declined.
    const bool isUntried =
        form > std::min(chosen, Form::SplitAxes) && form != chosen && form != Form::Fold;
    if (isUntried && site.options().rules.includes(ruleOf(form)) &&
        Search(site, resize).findAmong({form}))
      names.push_back(infoOf(ruleOf(form)).name);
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

void judgeAsFound(const Site& site) {
  if (site.targets().isGeneric() || site.node.added || asFound(site) != nullptr) return;
  const auto resize = site.readRunnable();
  if (!resize) return;
  const auto verdict = judge(site, *resize);
  site.context.stateOf<Verdicts>()[&site.node] = {repairsOf(site), verdict,
                                                  verdict ? resize : std::nullopt};
}

void rewriteForTarget(const Site& site) {
  auto resize = site.readRunnable();
  if (!resize) {
    reportUnjudged(site);
    return;
  }

  auto verdict = judge(site, *resize);
  const AsFound* found = asFound(site);
  const bool wasRight = found != nullptr && !found->verdict;
  const bool wasWrong = found != nullptr && found->verdict;
  if (!wasWrong && !verdict) return;
  Flag flag =
      wasWrong ? flagOf(site, *found->resize, *found->verdict) : flagOf(site, *resize, *verdict);
  const auto settle = [&] {
    site.context.stateOf<Verdicts>()[&site.node] = {repairsOf(site), std::nullopt};
  };
  // Writing the table of a node that is still broken into the graph would make the fault permanent.
  if (verdict &&
      (site.context.hasOpenFault(site.node) || !site.options().rules.includes(flag.rule()))) {
    flag.help("fix the node's other fault first").leave();
    return;
  }

  std::optional<Rewrite> rewrite;
  bool changedModel = verdict && raiseOpsetToRespell(site, *resize);
  if (verdict && !changedModel) {
    rewrite = Search(site, *resize).find();
    changedModel = !rewrite &&
                   (raiseOpsetToReplace(site, *resize) ||
                    ((!resize->isStatic() || resize->readsConstant) && fixDefaults(site, *resize)));
  }
  if (changedModel) {
    resize = site.node.removed ? std::nullopt : site.readRunnable();
    verdict = resize ? judge(site, *resize) : std::nullopt;
    if (verdict && resize) rewrite = Search(site, *resize).find();
  }
  if (!verdict || !resize) {
    if (flag.fix(resize ? cureOf(found, *resize) : Fix{FixKind::Exact, "replace it"})) settle();
    return;
  }

  const size_t editsBefore = site.graph.editCount();
  if (!rewrite) {
    Flag remaining = flagOf(site, *resize, *verdict);
    if (!replaceWithHelpOfCpu(site, *resize)) leaveOrApproximate(site, *resize, remaining);
  } else {
    if (rewrite->form() != Form::Respell && site.targets().hasUnrunBackend())
      flag.help(otherForms(site, *resize, rewrite->form()));
    const Fix fix = rewrite->namedFix();
    if (flag.asNoteIf(wasRight && fix.kind == FixKind::Exact).fix(fix))
      rewrite->apply(site.graph, site.node);
  }
  if (site.graph.editCount() != editsBefore) settle();
}

}  // namespace resize_fix
