#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

// The first image axis: 2 in NCHW, or 1 in a model that is NHWC already.
size_t heightAxis(const Resize& resize) {
  return changes(resize, 1) ? 1 : 2;
}

const Limits kEveryFinn = {
    {Failure::Refused, "any mode but nearest",
     [](const Resize& resize) { return !nearest(resize); }},
    {Failure::Refused, "any rank but 4", notRank4},
    {Failure::Refused, "a change of batch or channels",
     [](const Resize& resize) { return !isImageInEitherLayout(resize); }},
    {Failure::Refused, "factors that are not whole",
     [](const Resize& resize) { return !hasWholeFactors(resize); }},
    kNeedsModeWritten,
    {Failure::Refused, "the axes attribute", listsAxes},
};

const Limits kFinnMain = {
    {Failure::Refused, "sizes", [](const Resize& resize) { return resize.bySizes; }},
    {Failure::Refused, "Resize-10", resize10},
    {Failure::Refused, "an image that is neither square with equal factors nor one pixel wide",
     [](const Resize& resize) {
       const size_t height = heightAxis(resize);
       const bool square = resize.axes[height].input.equals(resize.axes[height + 1].input) &&
                           resize.outputLength(height).equals(resize.outputLength(height + 1));
       return !square &&
              !(resize.axes[height + 1].input.is(1) && resize.outputLength(height + 1).is(1));
     }},
};

}  // namespace

Target backends::finn() {
  // FINN reads a model with QONNX, so each of its releases has the limits of one of QONNX's.
  const std::vector<Release> readers = qonnx().releases;
  const auto release = [](std::string_view version, Basis basis, const Limits& own,
                          Release result) {
    result.version = version;
    result.basis = basis;
    result.limits = kEveryFinn + own + result.limits;
    result.misreadings = {{"only repeats each pixel, whatever the attributes say",
                           [](Resize& resize) { resize.kernel = Kernel::legacy(Mode::Nearest); }}};
    return result;
  };
  return {
      .name = "finn",
      .title = "FINN",
      .summary = "FINN's InferUpsample, which builds nearest repetition only",
      .aliases = {"finn-plus"},
      .versionOf = "FINN (0.x), then its fork finn-plus (1.x)",
      .source = "finn/transformation/fpgadataflow/convert_to_hw_layers.py",
      .releases = {release("0.10", Basis::Source, kFinnMain, readers.front()),
                   release("1.6.1", Basis::Run, {}, readers.back())},
      .stepLimits = {{Failure::Refused, "all but one Resize, since nothing else becomes hardware",
                      [](const StepInPlan& at) { return at.plan.onlyResize() == nullptr; }}},
      .resamplerLimits = {{Failure::Refused, "any resampling but one Resize",
                           [](const Resampler& node) {
                             return isOperator(node) || hasGatherNd(node);
                           }}},
      .modelLimits = {ModelLimit::DynamicShapes},
      .preferences = {Preference::ScalesAsWritten, Preference::EmptyRoiTensor},
      .errors = {.signatures = {"FINN", "FINNUserError", "InferUpsample",
                                "Upsampling is only supported for"},
                 .refusals = {"InferUpsample"}}};
}

}  // namespace resize_fix
