#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

const Limits kEveryOpencvRelease = {
    {Failure::Refused, "any rank but 4", notRank4},
    {Failure::Refused, "the axes attribute", listsAxes},
    {Failure::Refused, "tf_crop_and_resize", crops},
    {Failure::Refused, "a node whose mode is not written out",
     [](const Resize& resize) { return !resize.spelling.modeWritten; }},
    {Failure::Refused, "linear Upsample",
     [](const Resize& resize) { return upsample(resize) && !nearest(resize); }},
    {Failure::Miscomputed, "a change of batch or channels, as in NHWC", mayChangeBatchOrChannels},
};

const Limits kRelease4 = {
    {Failure::Refused, "scales or sizes that are not constant", isDecidedAtRunTime},
    {Failure::Refused, "cubic", cubic},
    {Failure::Refused, "a Resize of a constant",
     [](const Resize& resize) { return resize.readsConstant; }},
    {Failure::Refused, "linear without a coordinate_transformation_mode",
     [](const Resize& resize) { return linear(resize) && !resize.spelling.coordinatesWritten; }},

};

// Release 4 has two flags, align corners and half-pixel centres.
const Misreadings kFlags = {
    {"takes an absent coordinate_transformation_mode, or tf_half_pixel_for_nn, for asymmetric",
     [](Resize& resize) {
       if (!resize.spelling.coordinatesWritten || coordinatesIn(resize, {TfHalfPixel}))
         resize.kernel.coordinates = Asymmetric;
     }},
    kReadsPytorchAsHalfPixel,
    {"ignores nearest_mode",
     [](Resize& resize) {
       resize.kernel.rounding =
           coordinatesIn(resize, {Asymmetric}) ? Rounding::Floor : Rounding::PreferCeil;
     }},
};

const Limits kRelease5 = {
    kTruncatesIntegers,
    {Failure::Refused, kElementType,
     [](const Resize& resize) { return isInteger(resize.type) && bytesOf(resize.type) > 1; }},
    {Failure::Miscomputed, "linear on an image that is one pixel high or wide",
     [](const Resize& resize) {
       return linear(resize) && (resize.axes[2].input.is(1) || resize.axes[3].input.is(1));
     }},
};

}  // namespace

Target backends::openCv() {
  const Misreadings both = {kIgnoresPolicy, kUsesOutputOverInput, kIgnoresAntialias,
                            kReadsSymmetricAsAsymmetric};
  const std::vector<Arithmetic> arithmetics{Arithmetic::Float32ByStep, Arithmetic::Float32Fused};
  return {
      .name = "opencv",
      .summary = "OpenCV's dnn module",
      .versionOf = "OpenCV",
      .source =
          "modules/dnn/src/onnx/onnx_importer.cpp, layers/resize_layer.cpp, resize2_layer.cpp",
      .releases = {{.version = "4.13.0",
                    .basis = Basis::Run,
                    .limits = kEveryOpencvRelease + kRelease4,
                    .misreadings = both + kFlags,
                    .arithmetics = arithmetics,
                    .stepLimits = {kNoShapeArithmetic,
                                   {Failure::Miscomputed, "a fill of integers",
                                    [](const StepInPlan& at) {
                                      return fills(at) && isInteger(at.step.type);
                                    }},
                                   {Failure::Refused, "most operators on a constant",
                                    [](const StepInPlan& at) { return at.node.readsConstant; }}},
                    .modelLimits = {ModelLimit::UnreadInputs},
                    .costs = &measured::kOpenCv4},
                   {.version = "5.0.0",
                    .basis = Basis::Run,
                    .limits = kEveryOpencvRelease + kRelease5,
                    .misreadings = Misreadings{kReadsResize10AsOpset11} + both,
                    .arithmetics = arithmetics,
                    .stepLimits = {{Failure::Refused, "DepthToSpace on wide integers",
                                    [](const StepInPlan& at) {
                                      return at.step.is<op::DepthToSpace>() &&
                                             isInteger(at.step.type) && bytesOf(at.step.type) > 1;
                                    }}},
                    .costs = &measured::kOpenCv5}},
      // Release 4 repeats edges only at rank 4.
      .stepLimits = {kConvolvesOnlyImages, kDoubtsPad, kRepeatsOneEdgeAtMost},
      .preferences = {Preference::ScalesAsWritten},
      .advice = {{"OpenCV 5.0 reads outside the image if a linear Resize is given one that is one "
                  "pixel high or wide",
                  "if your inputs can make it so, pin the shape with {}",
                  [](const Resize& resize) { return linear(resize) && !hasStaticImage(resize); },
                  "5"}}};
}

}  // namespace resize_fix
