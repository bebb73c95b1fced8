#include "lib/support/limits.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kTooLarge{.rule = Rule::TooLarge,
                                .code = "RF507",
                                .name = "too-large",
                                .severity = Severity::Error,
                                .summary = "The node's sampling table is past the limit",
                                .explanation = R"(
An axis may have 4,194,304 weights, and a model's large tables twice that together. The node is left as
it is. That is a note for `generic`, which only forgoes tidying it.)",
                                .example = {.options = "--target no-resize", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,5000000] x) => (float[1,1,7000001] y)
<int64[3] sizes = {1, 1, 7000001}> {
  y = Resize<mode = "linear">(x, "", "", sizes)
})onnx"}};

Diagnostics checkTableSize(const Site& site) {
  const auto resize = site.read();
  if (!resize || !resize->isRunnable() || site.context.affords(site.node, *resize)) return {};
  return site
      .flag(Rule::TooLarge,
            "the node's sampling table, for {} to {}, is past the limit of {} weights per axis or "
            "{} a "
            "model",
            describe(resize->inputShape()), describe(resize->outputShape()), limits::kTableEntries,
            limits::kModelTableEntries)
      .asNoteIf(site.targets().isGeneric());
}

}  // namespace resize_fix
