// Replaces a node that a target refuses, leaves to the CPU or miscomputes. It uses the first
// replacement that has the same sampling table and that all targets accept. The kind of failure
// decides which of the three rules the finding has.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/analysis/chain.h"
#include "lib/analysis/what_if.h"
#include "lib/gate/convert.h"
#include "lib/gate/lists.h"
#include "lib/gate/pins.h"
#include "lib/gate/unsolved.h"
#include "lib/target/onnx_runtime.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kTargetRefuses{
    .rule = Rule::TargetRefuses,
    .code = "RF501",
    .name = "target-refuses",
    .severity = Severity::Error,
    .summary = "The target refuses the node",
    .explanation = R"(
The node gets a replacement that the target accepts and whose sampling table is equal: one that keeps
a Resize, or else the fastest. Rules RF601 and up are those replacements. With `--unsafe-fixes`, a node that has no exact replacement gets the nearest
attributes, with its largest error stated, if that is less than leaving the node to the backend would give.

The node is judged as it is in the file, so this is also a fault where a fix that only tidies would cure it.)",
    .cures = {"QNN.backendValidateOpConfig() failed", "'Linear' mode only supports:",
              "'Cubic' mode only supports:", "Could not find an implementation for Resize",
              "Found unspecified tensor shapes"},
    .example = {.options = "--target opencv", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[2] scales = {2, 2}> {
  y = Resize<mode = "linear", axes = [2, 3]>(x, "", scales)
})onnx"}};

namespace {

// The targets' verdict on each node before the clean-up passes ran. Those passes may fix the node,
// and --check must still report that the unchanged file would fail.
struct AsFound {
  size_t repairs;
  size_t cures;
  // These diagnostics are created at once, because later passes may remove the operators that
  // compute the scales or sizes.
  std::optional<Diagnostic> fault{};
  // The finding for a provider that runs on the CPU itself. It counts only if a clean-up pass fixes
  // it.
  std::optional<Diagnostic> fallback{};
  // The original node. It is kept only if there is a fault or a fallback, to prove the fix.
  std::optional<Resize> resize{};
};
using Verdicts = std::unordered_map<const Node*, AsFound>;

size_t curesOf(const Site& site) {
  const auto cures = [](const LoggedEdit* edit) { return isAboutTarget(edit->rule); };
  return static_cast<size_t>(
      std::ranges::count_if(site.context.editsOf(site.node.output()), cures));
}

// Null if the node was not judged, or has been repaired since.
const AsFound* asFound(const Site& site) {
  const auto& verdicts = site.context.stateOf<Verdicts>();
  const auto found = verdicts.find(&site.node);
  return found != verdicts.end() && found->second.repairs == site.repairs() ? &found->second
                                                                            : nullptr;
}

// A clean-up pass, or a newer opset, has already changed the node into one that the targets accept.
Fix cureOf(const Resize& before, Resize now) {
  if (!now.hasRuntimeParameters() && !now.spelling.axes) now.parameter = now.roi = nullptr;
  const auto proved = respelled(before, now);
  return {FixKind::Exact, "write it as " + now.describe(),
          proved ? proved->fix().proof : FixProof::None};
}

// A repair must not leave a node that ONNX Runtime miscomputes, whatever the targets.
std::optional<Verdict> judge(const Site& site, const Resize& resize) {
  // The limits of generic are those of ONNX Runtime's optimizer, and the fixes for them may not
  // suit the backend that an earlier run prepared the model for.
  auto verdict = site.context.preserves ? std::nullopt : site.targets().judge(resize);
  if (verdict || site.repairs() == 0 || !onnxRuntimeMiscomputes(resize)) return verdict;
  return Verdict{Failure::Miscomputed, "once it is repaired, ONNX Runtime would miscompute it"};
}

// Makes a finding with each target's complaint. An ignored complaint must not hide another.
Diagnostic flagVerdict(const Site& site, const Resize& resize, const Verdict& verdict) {
  std::vector<Complaint> complaints = site.targets().complaintsAbout(resize, verdict);
  std::erase_if(complaints,
                [&](const Complaint& each) { return !site.options().rules.includes(each.rule); });
  if (complaints.empty()) return site.flag(verdict.rule(), "{}", verdict.reason);
  Diagnostic found =
      site.flag(complaints.front().rule, "{}",
                fmt::join(complaints | std::views::transform(&Complaint::reason), "; and "));
  found.finding.complaints = std::move(complaints);
  return found;
}

// Makes constant the overridable initializers that keep the node from being known, if that solves
// the target's problem.
std::optional<Diagnostic> fixDefaults(const Site& site, const Resize& resize) {
  if ((resize.isStatic() && !resize.readsConstant) || site.targets().isGeneric() ||
      !site.options().rules.includes(Rule::OverridableParameter))
    return std::nullopt;
  Values defaults = overridablesBehind(site.graph, {resize.parameter, resize.roi});
  const auto add = [&](const Values& values) {
    for (const Value* each : values) {
      if (each->overridable && each->scope->isMain() && std::ranges::count(defaults, each) == 0)
        defaults.push_back(each);
    }
  };
  if (resize.readsConstant) add(chainOf({site.node.input(0)}));
  for (const bool alsoShapes : {false, true}) {
    if (alsoShapes) add(integersShaping(site.graph, *site.node.input(0)));
    const WhatIf unfed(defaultsOf(site.graph, defaults));
    if (!defaults.empty() && isSolvable(site)) return freezeDefaults(site, defaults);
  }
  return std::nullopt;
}

// A rewrite, and the conversion of the model that it needs.
struct Cure {
  std::optional<Rewrite> rewrite;
  std::optional<Diagnostic> conversion{};
};

Cure findCure(const Site& site, const Resize& resize) {
  constexpr int kRaisedOpset = 11;
  const bool mayRaise = resize.opset < kRaisedOpset && !site.options().opset;
  const Search here(site, resize);
  const auto raised = [&](std::optional<Form> only, std::string_view reason) -> Cure {
    const Search there(site, resize, kRaisedOpset, site.targets());
    auto rewrite = only ? there.findAmong({*only}) : there.find();
    auto conversion =
        rewrite ? tryOpset(site.context, kRaisedOpset, reason, {&site.node}) : std::nullopt;
    return {conversion ? there.leastTied(rewrite) : std::nullopt, std::move(conversion)};
  };
  // Upsample and Resize-10 have no attributes for coordinates and rounding. Opset 11 has them, so
  // the node can stay a Resize.
  if (mayRaise && site.options().rules.includes(Rule::Respell) &&
      !here.findAmong({Form::Respell})) {
    if (Cure cure = raised(Form::Respell, "the target needs a Resize's sampling written out");
        cure.rewrite)
      return cure;
  }
  if (auto rewrite = here.leastTied(here.find())) return {rewrite};
  // A table that the graph computes needs operators that old opsets lack.
  return mayRaise && (!resize.hasTables() || resize.opset < 7)
             ? raised({}, "what replaces a Resize needs newer operators")
             : Cure();
}

// If no replacement stays on the NPU, a model that builds and is correct with help from the CPU is
// still better than the original.
std::optional<Diagnostic> replaceWithHelpOfCpu(const Site& site, const Resize& resize) {
  if (!site.targets().runsRestOnCpu()) return std::nullopt;
  const TargetSet lenient = site.targets().withHelpOfCpu();
  const auto verdict = lenient.judge(resize);
  const auto rewrite = verdict ? Search(site, resize, resize.opset, lenient).find() : std::nullopt;
  if (!rewrite) return std::nullopt;
  Diagnostic found = flagVerdict(site, resize, *verdict).fix(*rewrite);
  return site.options().rules.includes(found.finding.rule) ? std::optional(found) : std::nullopt;
}

}  // namespace

Diagnostics judgeAsFound(const Site& site) {
  if (site.targets().isGeneric() || site.node.added || asFound(site) != nullptr) return {};
  const auto resize = site.readRunnable();
  if (!resize) return {};
  AsFound found{site.repairs(), curesOf(site)};
  if (const auto verdict = judge(site, *resize)) {
    found.fault = flagVerdict(site, *resize, *verdict);
  } else if (const auto fallback = site.targets().judgeFallback(*resize)) {
    found.fallback = site.flag(Rule::TargetFallsBack, "{}", fallback->reason);
  }
  if (found.fault || found.fallback) found.resize = resize;
  site.context.stateOf<Verdicts>().insert_or_assign(&site.node, std::move(found));
  return {};
}

Diagnostics checkTargets(const Site& site) {
  const auto resize = site.readRunnable();
  if (!resize) {
    const auto unafforded = site.read();
    if (site.targets().isGeneric() || site.hasOpenFault() ||
        (unafforded && unafforded->isRunnable()))
      return {};
    return site.flag(Rule::TargetRefuses,
                     "the Resize cannot be checked for the target, since whether it has scales or "
                     "sizes is known only at run time");
  }

  const auto verdict = judge(site, *resize);
  const AsFound* before = asFound(site);
  const bool isUncured = before != nullptr && before->cures == curesOf(site);
  if (isUncured && before->fallback && !verdict && !site.targets().judgeFallback(*resize))
    return Diagnostic(*before->fallback).fix(cureOf(*before->resize, *resize), {});
  const bool wasWrong = isUncured && before->fault;
  if (!wasWrong && !verdict) return {};
  Diagnostic found = wasWrong ? *before->fault : flagVerdict(site, *resize, *verdict);
  if (!verdict) return found.fix(cureOf(*before->resize, *resize), {});
  // Writing the table of a node that is still broken into the graph would make the fault permanent.
  if (site.hasOpenFault() || !site.options().rules.includes(found.finding.rule))
    return found.help("fix the node's other fault first");

  if (auto [rewrite, conversion] = findCure(site, *resize); rewrite) {
    const bool wasRight = before != nullptr && !wasWrong;
    return found.asNoteIf(wasRight && rewrite->fix().kind == FixKind::Exact)
        .fix(*rewrite)
        .with(std::move(conversion))
        .requested();
  }
  if (auto frozen = fixDefaults(site, *resize))
    return site.targets().readsDefaultsAsConstants() ? *frozen : frozen->as(found.finding.severity);
  const auto helped = replaceWithHelpOfCpu(site, *resize);
  if (!helped) return leaveOrApproximate(site, *resize, flagVerdict(site, *resize, *verdict));
  Diagnostics all;
  // A Resize that stays is found again in the next round.
  if (!keepsResize(std::get<Rewrite>(helped->edits.front()).form()))
    all += site.flag(Rule::TargetFallsBack, "some of what replaces it may be left to the CPU")
               .help(helpFor(site, *resize))
               .lasting();
  return all += *helped;
}

}  // namespace resize_fix
