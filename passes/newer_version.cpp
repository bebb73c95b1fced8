// Says when a file is newer than the onnx that this release was built with.
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kNewerVersion{
    .rule = Rule::NewerVersion,
    .code = "RF508",
    .name = "newer-version",
    .severity = Severity::Note,
    .summary = "The IR version or opset is newer than this release knows",
    .explanation = R"(
The model is read with the newest operator definitions that this release has, and is written with its own
IR version and opset. Resize is unchanged from opset 19 to 29. `--opset` stops at any operator whose newer
meaning is not known.)",
    .example = {.model = R"onnx(
<ir_version: 13, opset_import: ["" : 28]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int64[4] sizes = {1, 3, 8, 8}> {
  y = Resize(x, "", "", sizes)
})onnx"}};

Diagnostics checkNewerVersion(const Context& context) {
  Diagnostics all;
  const auto note = [&](const char* what, int64_t version, int64_t newest) {
    if (version <= newest) return;
    all +=
        context
            .flag(nullptr, Rule::NewerVersion,
                  "the model's {} {} is newer than this release knows ({})", what, version, newest)
            .help("the model is read with the newest definitions that this release has");
  };
  note("IR version", context.graph.irVersion(), newestIrVersion());
  note("opset", context.graph.opset(), newestOpset());
  return all;
}

}  // namespace resize_fix
