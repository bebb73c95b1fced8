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
    .cures = {"'Linear' mode only supports:", "'Cubic' mode only supports:"}};

Diagnostics checkUnusualAxes(const Site& site) {
  const bool isJudged =
      site.options().onlySurveys || !site.targets().isGeneric() || site.hasOpenFault();
  const auto resize = isJudged ? std::nullopt : site.readRunnable();
  if (!resize || !traits::interpolatesUnusualAxes(*resize)) return {};
  return site
      .flag(Rule::UnusualAxes, "it is valid, but ONNX Runtime refuses {} from {} to {}",
            spell(resize->kernel.mode), describe(resize->inputShape()),
            describe(resize->outputShape()))
      .help("--target ort-cpu rewrites it");
}

}  // namespace resize_fix
