//   x [1,3,4,4]:  scales [1,1,2,2]  ->  sizes [1,3,8,8]
//
// With sizes, a Resize samples with the ratio of output size to input size. That equals the scale
// only if size x scale is an integer, so the sampling tables are compared.
#include <algorithm>

#include "lib/resize/compare.h"
#include "lib/resize/read.h"
#include "lib/target/onnx_runtime.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kScalesToSizes{.rule = Rule::ScalesToSizes,
                                     .code = "RF401",
                                     .name = "scales-to-sizes",
                                     .severity = Severity::Note,
                                     .summary = "Scales can be written as sizes",
                                     .explanation = R"(
Sizes mean the same to every backend. They replace scales only where the sampling tables are equal: with
7 x 1.5, sizes would move linear values by up to 0.23 of their range, so that node stays.

With sizes, a model accepts only its declared input shape, while OpenCV, MNN and ncnn accept others, and people edit
the batch size. So scales become sizes by default only where that takes nothing away: the node could not run, the
shape is pinned, the target needs static shapes, or constants elsewhere in the model already fix every dimension of
its inputs. Pass `--sizes always` to have sizes anyway, or `--sizes never` to keep the scales.)",
                                     .example = {.options = "--sizes always", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

namespace {

std::string whyNot(const Resize& resize, const std::optional<Resize>& sizes) {
  if (!sizes) return "input size x scale is not whole for every input";
  const double error = largestError(resize, *sizes).value_or(1);
  if (error <= kWeightTolerance) return "float32 would round a tie the other way with sizes";
  return fmt::format(
      "sizes {} would sample other points, and move values by up to {:.2g} of their range",
      describe(sizes->scalesOrSizes()), error);
}

}  // namespace

Diagnostics checkScalesToSizes(const Site& site) {
  const SizesOption option = site.options().sizes;
  const bool always = option == SizesOption::Always;
  if (!always && (option == SizesOption::Never || !site.targets().prefersSizes() || !site.tidies()))
    return {};
  const auto resize = site.hasOpenFault() ? std::nullopt : site.readRunnable();
  if (!resize || resize->bySizes || resize->hasRuntimeParameters() || resize->spelling.axes ||
      (!always && !resize->isStatic()))
    return {};
  if (std::ranges::any_of(resize->axes, [](const Axis& axis) { return axis.input.is(0); }))
    return {};

  Diagnostic found =
      site.flag(Rule::ScalesToSizes, "the Resize has scales {}, which are less portable than sizes",
                describe(resize->scalesOrSizes()));
  if (slotsOf(site.node).sizes == Slots::kNone) {
    if (!always) return {};
    const auto sizes = resize->withSizes();
    if (!sizes || largestError(*resize, *sizes).value_or(1) > kWeightTolerance)
      return found.help("the scales stay: " + whyNot(*resize, sizes));
    return found.help(fmt::format("the scales stay: opset {} has no sizes; {} '--opset 11'",
                                  resize->opset,
                                  site.options().opset ? "change the opset to" : "add"));
  }
  // Sizes that are computed anyway need not hold a static batch.
  const Resize open = resize->isStatic() ? *resize : site.atOtherShapes(*resize);
  const Resize& node = open.withSizes() ? open : *resize;
  auto sizes = node.withSizes();
  if (sizes) {
    setWrittenSpelling(*sizes, resize->spelling.emptyRoiTensor);
    sizes->spelling.modeWritten = resize->spelling.modeWritten;
    sizes->spelling.coordinatesWritten = resize->spelling.coordinatesWritten;
    sizes->spelling.roundingWritten = resize->spelling.roundingWritten;
  }
  const auto rewrite = sizes ? respelled(node, *sizes) : std::nullopt;
  if (!rewrite) {
    if (!always && (site.targets().judge(*resize) || (sizes && onnxRuntimeMiscomputes(*sizes))))
      return {};
    return found.help("the scales stay: " + whyNot(*resize, sizes));
  }
  if (!site.mayTidy(*resize, *sizes)) return {};
  if (!site.mayTie() && !site.atOtherShapes(*resize).isStatic()) {
    if (site.targets().judge(*resize)) return {};
    return found.help(
        "the scales stay, since with sizes the model would accept only its declared input shape; "
        "to have "
        "sizes anyway, pass '--sizes=always'");
  }

  Fix fix{FixKind::Exact, "compute sizes from the input's shape", rewrite->fix().proof};
  if (sizes->isStatic()) fix.action = "write sizes " + describe(sizes->scalesOrSizes());
  if (sizes->isStatic() && !always && !site.targets().judge(*resize))
    found.help("to keep the scales, pass '--sizes=never'");
  const auto doubt = ambiguityOf(*resize);
  if (doubt && !ambiguityOf(*sizes) && site.options().rules.includes(Rule::Ambiguous))
    found.with(site.flag(Rule::Ambiguous, "the node is ambiguous: {}", *doubt)
                   .fix({FixKind::Exact, "pin it down with sizes, as ONNX Runtime interprets it",
                         fix.proof},
                        {}));
  return found.fix(fix, {*rewrite});
}

}  // namespace resize_fix
