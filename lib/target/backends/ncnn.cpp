#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

const Limits kNcnnLimits = {
    kCubicOnIntegersOverflows,
    {Failure::Refused, "Resize-10", resize10},
    {Failure::Refused, "the axes attribute", listsAxes},
    {Failure::Refused, "tf_crop_and_resize", crops},
    kNeedsModeWritten,
    {Failure::Refused, "a roi that is not empty, even if the node does not read it",
     [](const Resize& resize) { return resize.spelling.unusedRoi; }},
    {Failure::Refused, "any nearest_mode but floor",
     [](const Resize& resize) {
       return resize.spelling.roundingWritten && !roundingIn(resize, {Rounding::Floor});
     }},
    {Failure::Refused, "a change of batch or channels, as in NHWC", changesBatchOrChannels},
    {Failure::Refused, "scales or sizes that are not constant", isDecidedAtRunTime},
    {Failure::Miscomputed, "any rank but 4, except rank 3 with scales and without cubic",
     [](const Resize& resize) {
       return resize.rank() != 4 && (resize.rank() != 3 || resize.bySizes || cubic(resize));
     }},
};

const Misreadings kNcnnMisreadings = {
    kIgnoresPolicy,
    {"always runs nearest as asymmetric with floor",
     [](Resize& resize) {
       if (nearest(resize)) resize.kernel = {Mode::Nearest, Asymmetric, Rounding::Floor};
     }},
    {"runs linear and cubic as half_pixel, unless they are align_corners",
     [](Resize& resize) {
       if (!nearest(resize) && !coordinatesIn(resize, {AlignCorners}))
         resize.kernel.coordinates = HalfPixel;
     }},
    kCopiesSameLength,
    kIgnoresAntialias,
    kIgnoresExcludeOutside,
    kIgnoresCubicCoefficient,
};

// ncnn keeps the batch apart from a tensor's at most four axes.
bool touchesBatch(const StepInPlan& at) {
  const Step& step = at.step;
  const Step& input = at.input;
  if (const auto* reshape = step.as<op::Reshape>())
    return !reshape->merged.empty() && reshape->merged[0] != 1;
  if (input.shape.size() < 3) return false;
  if (const auto* transpose = step.as<op::Transpose>()) return transpose->perm[0] != 0;
  if (const auto* pad = step.as<op::Pad>())
    return pad->pads[0] + pad->pads[input.shape.size()] != 0;
  return step.is<op::Slice>() && step.as<op::Slice>()->axis == 0;
}

const StepLimits kNcnnStepLimits = {
    {Failure::Refused, "a fill or a convolution of any type but float32",
     [](const StepInPlan& at) {
       return (fills(at) || at.step.is<op::Conv>()) && at.step.type != ElementType::Float;
     }},
    {Failure::Refused, "Cast", stepIs<op::Cast>},
    {Failure::Refused, "Gather and DepthToSpace",
     stepIs<op::Gather, op::GatherElements, op::DepthToSpace>},
    {Failure::Refused, "a Slice with a stride",
     [](const StepInPlan& at) {
       return at.step.is<op::Slice>() && at.step.as<op::Slice>()->step > 1;
     }},
    {Failure::Miscomputed, "a MatMul with one row of weights, which loses an axis next to a Conv",
     [](const StepInPlan& at) {
       const auto* product = at.step.as<op::MatMul>();
       return product != nullptr && product->fromLeft && at.operand.shape[0].is(1) &&
              at.resampler == nullptr;
     }},
    {Failure::Miscomputed, "an operation that moves, merges or changes the batch", touchesBatch},
    {Failure::Miscomputed, "rank 5, unless a Resize shows which axis is the batch",
     [](const StepInPlan& at) {
       return at.input.shape.size() > 4 && !at.step.is<op::Input>() && !at.plan.has<Resize>();
     }},
    {Failure::Refused, "a grid at rank 5",
     [](const StepInPlan& at) {
       return at.resampler != nullptr && affineGrid(*at.resampler) && at.step.shape.size() > 4;
     }},
    {Failure::Miscomputed, "a ReduceSum over one axis", stepIs<op::ReduceSum>},
    kConvolvesOnlyImages,
    kNoShapeArithmetic,
};

const ResamplerLimits kNcnnResamplerLimits = {
    kNoMicrosoftGridSample,
    kNoAffineGrid,
    kNoRoiAlign,
    kRoundsTiesAwayFromZero,
    {Failure::Miscomputed, "a cubic GridSample from opset 20, whose mode it does not know",
     [](const Resampler& node) { return samplesCubic(node) && node.opset >= 20; }},
    {Failure::Miscomputed, "a GridSample with a constant grid for several images",
     [](const Resampler& node) {
       return gridSample(node) && node.inputs[1].stored && !node.data[0].is(1);
     }},
    {Failure::Refused, "a GridSample of doubles", hasDoubles},
    {Failure::Refused, "the Gather or GatherND of an interpolation",
     [](const Resampler& node) { return chainHas(node, {"Gather", "GatherND"}); }},
};

// What `tools/dev bench steps` prints. tests/benchmarks names the machine.
constexpr Costs kNcnnCosts{.step = 14494,
                           .gather = {0.113, 0.0058, 0},
                           .slice = {0.743, 0, 0},
                           .concat = {0.347, 0, 0},
                           .pad = {0.333, 9.1, 0},
                           .swapLastTwo = {0.466, 0, 0},
                           .moveAxis = {0.466, 0, 0},
                           .transpose = {0.663, 1.01, 0},
                           .depthToSpace = {0, 0, 0},
                           .elementwise = {0.391, 22.6, 0},
                           .matMul = {90.1, 0, 0.234},
                           .matMulFromLeft = {0, 2.94e+03, 0.0579},
                           .conv = {0, 48.1, 0.333},
                           .convTranspose = {0, 17.7, 0.768},
                           .doubling = {0.924, 14.7, 0},
                           .nearest = {1.58, 9.39, 0},
                           .linear = {2.31, 8.59, 0},
                           .cubic = {2.04, 6.01, 0},
                           .antialias = {1.22, 1.69, 0},
                           .changeLayout = {0.0512, 0, 0},
                           .nearestBeforeConv = {1.17, 7.42, 0},
                           .linearBeforeConv = {2.1, 0.24, 0},
                           .cubicBeforeConv = {2.59, 3.59, 0}};

const ErrorPhrases kNcnnErrors{.signatures = {"ncnn", "pnnx", "not exists or registered"},
                               // pnnx was seen to crash on a Resize.
                               .isRefusal = [](const Symptoms& seen) { return seen.isBareCrash; },
                               .alsoReportedAs = Rule::TargetMiscomputes};

}  // namespace

Target backends::ncnn() {
  return {.name = "ncnn",
          .title = "ncnn",
          .summary = "Tencent's ncnn, converted with pnnx",
          .aliases = {"pnnx"},
          .versionOf = "ncnn and pnnx",
          .source = "tools/pnnx/src/pass_level2/F_interpolate.cpp, src/layer/interp.cpp",
          .releases = {{.version = "20261020",
                        .basis = Basis::Run,
                        .limits = kNcnnLimits,
                        .misreadings = kNcnnMisreadings,
                        .arithmetics = {Arithmetic::Float32ByStep},
                        .modelLimits = {ModelLimit::UnreadInputs},
                        .costs = &kNcnnCosts}},
          .stepLimits = kNcnnStepLimits,
          .resamplerLimits = kNcnnResamplerLimits,
          .firstForms = {Form::ConvTranspose, Form::SliceConcat, Form::MatMul},
          .preferences = {Preference::ScalesAsWritten, Preference::DefaultsAsConstants},
          .errors = kNcnnErrors};
}

}  // namespace resize_fix
