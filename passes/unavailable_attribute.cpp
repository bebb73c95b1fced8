//   opset 13:  Resize<tf_half_pixel_for_nn, floor>  ->  Resize<half_pixel, round_prefer_ceil>
#include "lib/gate/convert.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kUnavailableAttribute{
    .rule = Rule::UnavailableAttribute,
    .code = "RF108",
    .name = "unavailable-attribute",
    .severity = Severity::Error,
    .summary = "An attribute or its value does not exist in this opset",
    .explanation = R"(
`tf_half_pixel_for_nn` was removed in opset 13, `antialias` and `keep_aspect_ratio_policy` came in 18,
and `half_pixel_symmetric` in 19. Version converters relabel a model without looking. The fix is other
attributes with the same sampling table or, where there are none, other operators.)",
    .cures = {"Unrecognized attribute: ... for operator Resize"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 13]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn",
             nearest_mode = "floor">(x, "", scales)
})onnx"}};

namespace {

// What the node's opset lacks, and the first opset that can express the node.
std::optional<std::pair<std::string, int>> findUnavailable(const Node& node) {
  const int opset = node.opset;
  for (const std::string& name : node.attributeNames()) {
    const bool since18 = name == "antialias" || name == "axes" || name == kPolicyAttribute;
    const bool since11 = name != kModeAttribute && name != "scales" && name != kHeightAttribute &&
                         name != kWidthAttribute && !name.starts_with("__");
    if ((since18 && opset < 18) || (since11 && opset < 11))
      return std::pair(fmt::format("attribute '{}'", name), since18 ? 0 : 11);
  }
  const auto kernel = readKernel(node);
  if (!kernel || existsIn(*kernel, opset) || node.is({"Upsample"}) != (opset < 10))
    return std::nullopt;
  return opset < 11 ? std::pair<std::string, int>("cubic mode", 11)
                    : std::pair<std::string, int>(spell(kernel->coordinates), 0);
}

}  // namespace

Diagnostics checkAvailableAttributes(const Site& site) {
  const auto unavailable = findUnavailable(site.node);
  const auto resize = unavailable ? site.read() : std::nullopt;
  if (!resize || !resize->isRunnable()) return {};
  const auto& [what, opsetNeeded] = *unavailable;
  return fitToOpset(
      site, *resize,
      site.flag(Rule::UnavailableAttribute, "opset {} has no {}", site.node.opset, what),
      opsetNeeded);
}

}  // namespace resize_fix
