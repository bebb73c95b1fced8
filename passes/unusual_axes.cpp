#include "lib/target/traits.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kUnusualAxes{
    .rule = Rule::UnusualAxes,
    .code = "RF311",
    .name = "unusual-axes",
    .severity = Severity::Note,
    .summary = "The node interpolates along axes that few backends can",
    .explanation = R"(
ONNX allows linear and cubic on any axes, so the node is valid. ONNX Runtime refuses it, and
`--target ort-cpu` rewrites it.)",
    .cures = {"'Linear' mode only supports:", "'Cubic' mode only supports:"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[4,4,3] x) => (float[8,8,3] y)
<float[3] scales = {2, 2, 1}> {
  y = Resize<mode = "cubic">(x, "", scales)
})onnx"}};

Diagnostics checkUnusualAxes(const Site& site) {
  const bool isJudged =
      site.options().onlySurveys || !site.targets().isGeneric() || site.hasOpenFault();
  const auto resize = isJudged ? std::nullopt : site.readRunnable();
  if (!resize || !traits::interpolatesUnusualAxes(*resize)) return {};
  return site
      .flag(Rule::UnusualAxes, "ONNX Runtime refuses {} from {} to {}, although the node is valid",
            spell(resize->kernel.mode), describe(resize->inputShape()),
            describe(resize->outputShape()))
      .help("to rewrite the node, pass '--target ort-cpu'");
}

}  // namespace resize_fix
