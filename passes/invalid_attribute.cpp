//   mode = "bilinear"  ->  mode = "linear"
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "lib/resize/read.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kInvalidAttribute{
    .rule = Rule::InvalidAttribute,
    .code = "RF111",
    .name = "invalid-attribute",
    .severity = Severity::Error,
    .summary = "An attribute has a value that ONNX does not define",
    .explanation = R"(
`bilinear`, `trilinear` and `bicubic`, and names in another letter case, are repaired. Other modes, and
`axes` that repeat or lie beyond the rank, are only reported. A `keep_aspect_ratio_policy` beside
scales has no effect, and is removed.)",
    .cures = {"mode attribute is ... It can only be nearest(default) or linear or cubic.",
              "coordinate_transform_mode:[...] is not supported!", "StringToNearestMode",
              "Unknown value for `keep_aspect_ratio_policy`",
              "Op (Resize) [ShapeInferenceError] Unexpected axis value"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "bilinear">(x, "", scales)
})onnx"}};

namespace {

template <typename Enum>
Diagnostics checkValue(const Site& site, const char* name) {
  const auto written = site.node.attribute<std::string>(name);
  if (!written || parse<Enum>(*written) ||
      (std::is_same_v<Enum, Mode> && site.node.opset < 7 && written == kFirstLinear))
    return {};
  std::string meant = lowercase(*written);
  if (meant == "bilinear" || meant == "trilinear") meant = "linear";
  if (meant == "bicubic") meant = "cubic";

  Diagnostic found =
      site.flag(Rule::InvalidAttribute, "{} is '{}', which ONNX does not define", name, *written);
  const bool unused =
      std::is_same_v<Enum, Rounding> &&
      site.node.attribute<std::string>(kModeAttribute).value_or("nearest") != "nearest";
  edit::Rewire rewire{&site.node, operandsOf(site.node)};
  if (parse<Enum>(meant)) {
    rewire.attributes.emplace_back(name, meant);
    return found.fix(FixKind::Repair, fmt::format("write '{}'", meant), rewire);
  }
  rewire.removedAttributes.emplace_back(name);
  if (unused)
    return found.fix(FixKind::Repair, "remove it, since only nearest mode reads it", rewire);
  return found.help(fmt::format("the value must be one of {}", fmt::join(spellings(Enum()), ", ")));
}

}  // namespace

Diagnostics checkAttributes(const Site& site) {
  Diagnostics all;
  all += checkValue<Mode>(site, kModeAttribute);
  all += checkValue<Coordinates>(site, kCoordinatesAttribute);
  all += checkValue<Rounding>(site, kRoundingAttribute);
  all += checkValue<Policy>(site, kPolicyAttribute);

  if (const float a = site.node.attribute<float>("cubic_coeff_a").value_or(0); !std::isfinite(a))
    all += site.flag(Rule::InvalidAttribute, "cubic_coeff_a is {}", a);
  const Facts* data = site.facts(0);
  if (data != nullptr && data->shape && !listedAxes(site.node, data->shape->size())) {
    all += site.flag(Rule::InvalidAttribute,
                     "axes [{}] repeat an axis or lie outside the input's rank of {}",
                     fmt::join(site.node.attribute<Integers>("axes").value_or(Integers()), ","),
                     data->shape->size());
  }
  constexpr auto kKnown = std::to_array<std::string_view>(
      {kModeAttribute, kCoordinatesAttribute, kRoundingAttribute, kPolicyAttribute, "cubic_coeff_a",
       "exclude_outside", "extrapolation_value", "antialias", "axes", "scales", kHeightAttribute,
       kWidthAttribute});
  for (const std::string& name : site.node.attributeNames()) {
    // onnx's checker lets attributes that start with two underscores pass.
    if (std::ranges::count(kKnown, name) == 0 && !name.starts_with("__"))
      all += site.flag(Rule::InvalidAttribute, "{} has no attribute '{}'", site.node.op(), name);
  }
  return all;
}

Diagnostics checkIdlePolicy(const Site& site) {
  const auto policy = site.node.attribute<std::string>(kPolicyAttribute);
  const auto resize = policy && policy != spell(Policy::Stretch) ? site.read() : std::nullopt;
  if (!resize || resize->bySizes) return {};
  return site
      .flag(Rule::InvalidAttribute, "{} is '{}', which ONNX Runtime refuses beside scales",
            kPolicyAttribute, *policy)
      .fix(FixKind::Exact, "remove it, since it applies only to sizes",
           edit::Rewire{.node = &site.node,
                        .inputs = operandsOf(site.node),
                        .removedAttributes = {kPolicyAttribute}});
}

}  // namespace resize_fix
