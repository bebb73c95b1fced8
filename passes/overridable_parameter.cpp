// An initializer that is also an input is a run-time value. But callers who do not feed it get its
// default, so the rules for constant scales and sizes are applied to the default too.
#include "lib/analysis/chain.h"
#include "lib/analysis/what_if.h"
#include "lib/gate/lists.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kOverridableParameter{
    .rule = Rule::OverridableParameter,
    .code = "RF203",
    .name = "overridable-parameter",
    .severity = Severity::Note,
    .summary = "An initializer that is also an input had to be fixed",
    .explanation = R"(
From IR version 4 such an initializer is only a default, so it counts as a run-time value. It becomes a constant,
and leaves the inputs, only where the named target needs a constant. That is a fault, unless the backend itself
takes the default for a constant. A default that cannot run is corrected where a
shape shows how, and the input stays. Otherwise the fault remains, since callers may feed the input, and the help
gives the `--input-value` that removes it.)",
    .example = {.options = "--target qnn-htp", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x, float[4] scales) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "linear">(x, "", scales)
})onnx"}};

namespace {

// The default value that makes the node compute `meant`, if there is one.
std::optional<edit::SetDefault> defaultFor(const Resize& resize, const Resize& meant) {
  const Value& list = *resize.parameter;
  if (!list.overridable || list.uses.size() != 1 || meant.bySizes != resize.bySizes)
    return std::nullopt;
  Terms values;
  for (const size_t axis : resize.listedAxes()) values.push_back(meant.axes[axis].scaleOrSize);
  const auto numbers = numbersOf(values);
  if (!numbers) return std::nullopt;
  return edit::SetDefault{&list, Constant::list(typeFor(meant.bySizes), *numbers)};
}

}  // namespace

Diagnostics checkDefaults(const Site& site) {
  const auto resize = site.readSound();
  if (!resize || resize->parameter == nullptr || !resize->hasRuntimeParameters()) return {};
  const Values defaults = overridablesBehind(site.graph, {resize->parameter});
  if (defaults.empty()) return {};
  Diagnostics all = [&] {
    const WhatIf unfed(defaultsOf(site.graph, defaults));
    Diagnostics damaged = checkDamagedScales(site);
    return damaged.empty() ? checkRunnable(site) : damaged;
  }();
  for (Diagnostic& found : all) {
    found.finding.problem += fmt::format(", unless callers feed {}", namesOf(defaults));
    if (found.edits.empty()) continue;
    Fix fix = *found.finding.fix;
    const auto* whole = std::get_if<WholeNode>(&found.edits.front());
    if (const auto corrected =
            whole != nullptr ? defaultFor(*resize, whole->resize) : std::nullopt) {
      fix.action += ", as the input's default";
      found.fix(fix, {*corrected});
    } else {
      found = leaveOrFreeze(found, site, defaults);
    }
  }
  return all;
}

}  // namespace resize_fix
