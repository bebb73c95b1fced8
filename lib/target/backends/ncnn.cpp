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
    {Failure::Refused, "a node whose mode is not written out",
     [](const Resize& resize) { return !resize.spelling.modeWritten; }},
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
    {Failure::Refused, "Cast", [](const StepInPlan& at) { return at.step.is<op::Cast>(); }},
    {Failure::Refused, "Gather and DepthToSpace",
     [](const StepInPlan& at) { return at.step.is<op::Gather, op::DepthToSpace>(); }},
    {Failure::Refused, "a Slice with a step",
     [](const StepInPlan& at) {
       return at.step.is<op::Slice>() && at.step.as<op::Slice>()->step > 1;
     }},
    {Failure::Miscomputed, "a step that moves, merges or changes the batch", touchesBatch},
    {Failure::Miscomputed, "rank 5, unless a Resize shows which axis is the batch",
     [](const StepInPlan& at) {
       return at.input.shape.size() > 4 && !at.step.is<op::Input>() && !at.plan.has<Resize>();
     }},
    kConvolvesOnlyImages,
    kNoShapeArithmetic,
};

}  // namespace

Target backends::ncnn() {
  return {.name = "ncnn",
          .summary = "Tencent's ncnn, converted with pnnx",
          .versionOf = "ncnn and pnnx",
          .source = "tools/pnnx/src/pass_level2/F_interpolate.cpp, src/layer/interp.cpp",
          .releases = {{.version = "20261020",
                        .basis = Basis::Run,
                        .limits = kNcnnLimits,
                        .misreadings = kNcnnMisreadings,
                        .arithmetics = {Arithmetic::Float32ByStep},
                        .modelLimits = {ModelLimit::UnreadInputs},
                        .costs = &measured::kNcnn}},
          .stepLimits = kNcnnStepLimits,
          .firstForms = {Form::ConvTranspose, Form::SliceConcat, Form::MatMul},
          .preferences = {Preference::ScalesAsWritten}};
}

}  // namespace resize_fix
