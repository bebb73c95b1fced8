//   Resize(x, "", [1,1,2,2], [1,3,8,8])  ->  Resize(x, "", [1,1,2,2])
#include "lib/gate/lists.h"
#include "lib/plan/proof.h"
#include "lib/resize/confirm.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kScalesAndSizes{
    .rule = Rule::ScalesAndSizes,
    .code = "RF105",
    .name = "scales-and-sizes",
    .severity = Severity::Error,
    .summary = "Both scales and sizes are given",
    .explanation = R"(
Only one is allowed. If both compute the same, or a shape confirms just one, the other is dropped.
Otherwise keeping `sizes`, as most backends would, is an unsafe fix.)",
    .cures = {"Only one of scales or sizes must be provided as input.",
              "Either `sizes` or `scales` must be provided, but not both of them"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}, int64[4] sizes = {1, 3, 8, 8}> {
  y = Resize(x, "", scales, sizes)
})onnx"}};

namespace {

bool computeTheSame(const Resize& scales, Resize sizes) {
  if (sizes.spelling.axes) sizes.roi = nullptr;
  sizes.spelling.axes.reset();
  return prove(scales, Plan::of(sizes)).holds();
}

}  // namespace

Diagnostics checkScalesAndSizes(const Site& site) {
  const Slots slots = slotsOf(site.node);
  // A list whose size is dynamic may be empty at run time.
  if (givenLists(site).size() < 2 || !isGiven(site.facts(slots.scales)) ||
      !isGiven(site.facts(slots.sizes)) || !site.facts(slots.scales)->elementCount() ||
      !site.facts(slots.sizes)->elementCount())
    return {};
  const auto scales = readInputAs(site, slots.scales, false);
  const auto sizes = readInputAs(site, slots.sizes, true);
  const Evidence evidence = site.evidence(true);
  const auto forScales = scales ? confirmation(evidence, *scales) : std::nullopt;
  const auto forSizes = sizes ? confirmation(evidence, *sizes) : std::nullopt;

  bool keepSizes = true;
  std::string reason;
  if (scales && sizes && computeTheSame(*scales, *sizes)) {
    keepSizes = sizes->isStatic() && site.options().sizes != SizesOption::Never && site.mayTie();
    reason = "since both compute the same";
  } else if (forScales.has_value() != forSizes.has_value()) {
    keepSizes = forSizes.has_value();
    reason = "which give " + forSizes.value_or(forScales.value_or(""));
  } else if (scales.has_value() != sizes.has_value() &&
             site.facts(scales ? slots.sizes : slots.scales)->numbers()) {
    keepSizes = sizes.has_value();
    reason = fmt::format("since the {} could not run", roleOf(!keepSizes));
  }
  const auto shown = [&](size_t slot) {
    return site.facts(slot)->values ? describe(*site.facts(slot)->values)
                                    : "'" + site.node.input(slot)->name + "'";
  };
  return site
      .flag(Rule::ScalesAndSizes, "the Resize has both scales {} and sizes {}", shown(slots.scales),
            shown(slots.sizes))
      .fix(reason.empty() ? FixKind::Unsafe : FixKind::Repair,
           fmt::format("keep the {}, {}", roleOf(keepSizes),
                       reason.empty() ? "as most backends would" : reason),
           withList(site, *site.node.input(keepSizes ? slots.sizes : slots.scales), keepSizes));
}

}  // namespace resize_fix
