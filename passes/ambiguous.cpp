#include <algorithm>
#include <cmath>

#include "lib/gate/lists.h"
#include "lib/resize/compare.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kAmbiguous{.rule = Rule::Ambiguous,
                                 .code = "RF310",
                                 .name = "ambiguous",
                                 .severity = Severity::Note,
                                 .summary = "Implementations disagree about what the node computes",
                                 .explanation = R"(
The tool takes the specification's formula in exact arithmetic, the output size from a float32
product, and ONNX Runtime's interpretation of `align_corners`, Upsample and Resize-10. Where shapes are static
and sizes settle the question without moving a value, the node gets sizes. Name a `--target` to have the
rest rewritten, or `--opset 11` to have an old node's sampling written out.)",
                                 .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 10]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "linear">(x, scales)
})onnx"}};

namespace {

//   x [10]:  scales [0.7]  ->  scales [0.70000005], or sizes [7]
Diagnostics settleLength(const Site& site) {
  const auto resize = site.node.hasDisputedShape ? std::nullopt : site.readRunnable();
  if (!resize || resize->spelling.axes || !isMisinferredByOnnx(*resize)) return {};
  const bool maySize = resize->opset >= 11 && site.options().sizes != SizesOption::Never;
  for (const auto& option : {resize->withScales(), maySize ? resize->withSizes() : std::nullopt}) {
    const bool isNoWorse =
        option && (!site.targets().judge(*option) || site.targets().judge(*resize));
    if (const auto rewrite = isNoWorse ? respelled(*resize, *option) : std::nullopt)
      return site
          .flag(Rule::Ambiguous,
                "onnx infers other dimensions for the output than the {} that runtimes give",
                describe(resize->outputShape()))
          .fix({FixKind::Exact, "write it as " + option->describe(), rewrite->fix().proof},
               {*rewrite})
          .requested();
  }
  return {};
}

}  // namespace

Diagnostics checkAmbiguity(const Site& site) {
  const bool isJudged =
      site.options().onlySurveys || !site.targets().isGeneric() || site.hasOpenFault();
  const auto resize = isJudged ? std::nullopt : site.readRunnable();
  const auto doubt = resize ? ambiguityOf(*resize) : std::nullopt;
  if (!doubt) return {};
  return site.flag(Rule::Ambiguous, "the node is ambiguous: {}", *doubt)
      .help(resize->opset < 11
                ? "to write out ONNX Runtime's interpretation, pass '--opset 11'; or name your "
                  "backend with '--target'"
                : "name your backend with '--target' to have it checked and rewritten");
}

// onnx infers 6 for 10 x 0.7f, and runtimes give 7. That is harmless while all nodes are still
// Resizes. But the replacement of a later node may contain the 7, and so may a shape that is
// declared after an input is pinned. The checker then refuses the model.
Diagnostics checkInferredLengths(const Context& context) {
  const auto isReplaced = [](const Value* output) {
    return output != nullptr && output->producer != nullptr && output->producer->added;
  };
  Diagnostics all;
  if (!context.options.pins() && std::ranges::none_of(context.resizeOutputs(), isReplaced))
    return all;
  for (const Site& site : context.sites()) all += settleLength(site);
  return all;
}

}  // namespace resize_fix
