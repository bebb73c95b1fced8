//   Resize(x, [1,1,2,2])  ->  Resize(x, "", [1,1,2,2])
#include <algorithm>

#include "lib/gate/lists.h"
#include "lib/plan/proof.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kSwappedParameters{
    .rule = Rule::SwappedParameters,
    .code = "RF104",
    .name = "swapped-parameters",
    .severity = Severity::Error,
    .summary = "Scales or sizes sit in another input's place",
    .explanation = R"(
Resize takes `(X, roi, scales, sizes)`, and hand-built graphs miscount. The list is moved where a shape,
or its own batch and channel entries, show what it is. Where it could be either, the fix is unsafe.
So is moving the scales of `Resize(X, scales)` in opset 11 and later, unless opset 10's sampling and
the newer default agree.)",
    .cures = {"Type Error: Type 'tensor(float)' of input parameter (...) of operator (Resize)",
              "Type Error: Type 'tensor(int64)' of input parameter (...) of operator (Resize)"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int64[4] sizes = {1, 3, 8, 8}> {
  y = Resize(x, "", sizes)
})onnx"}};

namespace {

// Resize(x, scales) in opset 11 and later.
Diagnostics moveScalesOutOfRoi(const Site& site) {
  const Slots slots = slotsOf(site.node);
  const auto coordinates = site.node.attribute<std::string>(kCoordinatesAttribute);
  if (givenLists(site) != std::vector{slots.roi} || coordinates == spell(Coordinates::Crop))
    return {};
  const Facts list = *site.facts(slots.roi);
  const bool sizes = isInteger(list.type);
  const auto length =
      static_cast<size_t>(std::clamp<int64_t>(list.elementCount().value_or(0), 0, 64));
  auto reading = length > 0
                     ? readWith(site.graph, site.node, list.values.value_or(Terms(length)), sizes)
                     : std::nullopt;
  if (!reading || !reading->isRunnable() || !site.context.affords(site.node, *reading)) return {};

  // Without the attribute, this may be a Resize-10 in a model whose opset number was changed
  // without conversion. Resize-10 had no sizes.
  const Value* value = reading->parameter = site.node.input(slots.roi);
  Resize old = *reading;
  old.kernel = Kernel::legacy(old.kernel.mode);
  const bool certain = coordinates || sizes || prove(old, Plan::of(*reading)).holds();
  edit::Rewire rewire = withList(site, *value, sizes);
  if (!certain) {
    const bool shrinks = std::ranges::any_of(old.axes, [](const Axis& axis) {
      return axis.scaleOrSize.isConstant() && axis.scaleOrSize.factor < 1;
    });
    old.kernel.rounding = shrinks ? Rounding::Ceil : Rounding::Floor;
    rewire.attributes = {{kCoordinatesAttribute, std::string(spell(old.kernel.coordinates))},
                         {kRoundingAttribute, std::string(spell(old.kernel.rounding))}};
    if (rewire.meant) {
      rewire.meant->kernel.coordinates = old.kernel.coordinates;
      rewire.meant->kernel.rounding = old.kernel.rounding;
    }
  }
  return site
      .flag(Rule::SwappedParameters,
            "'{}' is in the place of roi, and there are no scales or sizes", value->name)
      .fix(certain ? FixKind::Repair : FixKind::Unsafe,
           fmt::format("pass it as {}{}", roleOf(sizes), certain ? "" : ", sampled as in opset 10"),
           rewire);
}

// Sizes in the place of scales and scales in the place of sizes can only be one mistake.
Diagnostics swapBack(const Site& site) {
  const Slots slots = slotsOf(site.node);
  if (!isGiven(site.facts(slots.scales)) || !isGiven(site.facts(slots.sizes)) ||
      !isInteger(site.facts(slots.scales)->type) || !isFloating(site.facts(slots.sizes)->type))
    return {};
  edit::Rewire rewire{&site.node, operandsOf(site.node)};
  std::swap(rewire.inputs[slots.scales], rewire.inputs[slots.sizes]);
  return site.flag(Rule::SwappedParameters, "the scales are integers and the sizes are floats")
      .fix(FixKind::Repair, "swap them", rewire);
}

}  // namespace

Diagnostics checkSwappedParameters(const Site& site) {
  if (givenLists(site).empty()) return {};
  return moveScalesOutOfRoi(site) += swapBack(site);
}

}  // namespace resize_fix
