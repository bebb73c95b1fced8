#include "lib/gate/pins.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kTargetAdvice{.rule = Rule::TargetAdvice,
                                    .code = "RF504",
                                    .name = "target-advice",
                                    .severity = Severity::Note,
                                    .summary = "Such a node may give trouble on the target",
                                    .explanation = R"(
Either the cause lies outside the model, or only an unusual input would show it, so nothing is changed.
The note says what to do.)",
                                    .cures = {"80070057 The parameter is incorrect."},
                                    .example = {.options = "--target opencv@5", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "linear", coordinate_transformation_mode = "half_pixel">(x, "", scales)
})onnx"}};

Diagnostics checkAdvice(const Site& site) {
  const auto resize =
      site.options().onlySurveys || site.targets().isGeneric() ? std::nullopt : site.readRunnable();
  Diagnostics all;
  for (const Target::Advice& advice :
       resize ? site.targets().adviceOn(*resize) : std::vector<Target::Advice>()) {
    const std::string pin =
        advice.help.find("{}") != std::string_view::npos ? pinToMakeStatic(site) : "";
    all +=
        site.flag(Rule::TargetAdvice, "{}", advice.problem)
            .help(fmt::format(fmt::runtime(advice.help),
                              pin.empty() ? "export the model with fixed shapes and scales" : pin));
  }
  return all;
}

}  // namespace resize_fix
