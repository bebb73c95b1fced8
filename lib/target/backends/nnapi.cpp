#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

const Limits kEveryLevel = {
    {Failure::LeftToCpu, "opsets before 11", beforeOpset11},
    {Failure::LeftToCpu, "any rank but 4", notRank4},
    {Failure::LeftToCpu, kElementType,
     [](const Resize& resize) {
       return !typeIn(resize, {ElementType::Float, ElementType::UInt8});
     }},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "antialias", antialiased},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "the axes attribute", listsAxes},
    {Failure::LeftToCpu, "keep_aspect_ratio_policy", hasPolicy},
    kNearestOnlyAsymmetricFloor,
    {Failure::LeftToCpu, "this coordinate_transformation_mode",
     [](const Resize& resize) {
       return !coordinatesIn(resize, {Asymmetric, HalfPixel, AlignCorners});
     }},
    {Failure::Refused, "sizes beside an empty scales tensor, which it reads instead",
     [](const Resize& resize) { return resize.spelling.emptyScalesTensor; }},
    {Failure::LeftToCpu, "a change of batch or channels",
     [](const Resize& resize) { return !isImageInEitherLayout(resize); }},
    {Failure::LeftToCpu, "shrinking scales that do not divide evenly",
     [](const Resize& resize) {
       return !resize.bySizes && shrinksAnyAxis(resize) && !shrinksEvenly(resize);
     }},
};

const Limits kBeforeLevel30 = {
    {Failure::LeftToCpu, "half_pixel and align_corners before Android 11",
     [](const Resize& resize) { return !coordinatesIn(resize, {Asymmetric}); }}};

}  // namespace

Target backends::nnapi() {
  const std::vector arithmetics{Arithmetic::Float32ByStep};
  return {
      .name = "nnapi",
      .summary = "ONNX Runtime's Android NNAPI provider",
      .versionOf = "the Android API level",
      .source =
          "onnxruntime/core/providers/nnapi/nnapi_builtin/builders/impl/resize_op_builder.cc, just "
          "after ONNX Runtime 1.24",
      .releases =
          {{"29", Basis::Source, kEveryLevel + kBeforeLevel30, {kUsesOutputOverInput}, arithmetics},
           {"30", Basis::Source, kEveryLevel, {kUsesOutputOverInput}, arithmetics}},
      .stepLimits = {kComputesUpToRank4,
                     {Failure::LeftToCpu, "these convolutions",
                      [](const StepInPlan& at) { return at.step.is<op::Conv>(); }}},
      .firstForms = {Form::Slice, Form::Gather},
      .prefersQuantized = true,
      .needsStaticShapes = true};
}

}  // namespace resize_fix
