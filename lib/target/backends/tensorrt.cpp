#include "lib/analysis/chain.h"
#include "lib/graph/value_info.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

// The importer completes constant sizes with the input's dimensions, and takes -1 for a dynamic
// one. It treats an initializer as constant even if that is also an input.
bool leavesOutDynamicAxis(const Resize& resize) {
  const bool isConstant = resize.spelling.stored ||
                          (resize.parameter != nullptr && origin(*resize.parameter).overridable);
  return resize.bySizes && isConstant && std::ranges::any_of(resize.axes, [](const Axis& axis) {
           return !axis.listed && !axis.input.isConstant();
         });
}

const Limits kTensorrtLimits = {
    {Failure::Refused, "bool data, and any integers but int8",
     [](const Resize& resize) {
       return resize.type == ElementType::Bool ||
              (isInteger(resize.type) && resize.type != ElementType::Int8);
     }},
    {Failure::Refused, "antialias", antialiased},
    {Failure::Refused, "keep_aspect_ratio_policy", hasPolicy},
    onCoordinates(Failure::Refused, coordinatesAre<HalfPixelSymmetric, Crop>),
    {Failure::Refused, "tf_half_pixel_for_nn with sizes, or without round_prefer_floor",
     [](const Resize& resize) {
       return coordinatesIn(resize, {TfHalfPixel}) &&
              (resize.bySizes || !roundingIn(resize, {Rounding::PreferFloor}));
     }},
    {Failure::Refused, "linear on other axes than the last 3",
     [](const Resize& resize) { return linear(resize) && changesMoreThanTheLast(resize, 3); }},
    {Failure::Refused, "cubic on other axes than the last 2",
     [](const Resize& resize) { return cubic(resize) && changesMoreThanTheLast(resize, 2); }},
    {Failure::Refused, "axes with scales that are not constant",
     [](const Resize& resize) {
       return listsAxes(resize) && !resize.bySizes && !resize.spelling.stored;
     }},
    {Failure::Refused, "constant sizes with axes that leave out a dynamic dimension",
     leavesOutDynamicAxis},
    {Failure::Miscomputed, "linear and cubic on int8, which it may round either way",
     kWrongForIntegerBlends.applies},
};

// TensorRT's shape tensors may be computed in floats, but those that are inputs must be integers.
bool followsFloatInput(const Resize& resize) {
  return isDecidedAtRunTime(resize) &&
         std::ranges::any_of(inputsBehind({resize.parameter}), [](const Value* input) {
           return isFloating(typeIn(*input->inputInfo));
         });
}

const Misreadings kTensorrtMisreadings = {
    {"rounds Resize-10 down when it shrinks",
     [](Resize& resize) {
       if (resize10(resize)) resize.kernel.rounding = Rounding::Floor;
     }},
    {"reads tf_half_pixel_for_nn as half_pixel with ceil",
     [](Resize& resize) {
       if (!coordinatesIn(resize, {TfHalfPixel})) return;
       resize.kernel.coordinates = HalfPixel;
       resize.kernel.rounding = Rounding::Ceil;
     }},
    // This is certain for scales known only at run time. For other scales we cannot check, because
    // the library behind the importer is closed source.
    {"may sample with output size over input size in place of the scale", useOutputOverInput, true},
};

const ErrorPhrases kTensorrtErrors{
    .signatures = {"TensorRT", "TensorrtExecutionProvider", "TRT", "trtexec", "checkResize",
                   "importResize"},
    .refusals = {"TensorRT only supports ... transformation modes",
                 "Antialiasing is not supported currently",
                 "only support round_prefer_floor nearest mode in tf_half_pixel_for_nn"}};

}  // namespace

Target backends::tensorRt() {
  const Release full{"10.1", Basis::Source, kTensorrtLimits, kTensorrtMisreadings, anyFloat32()};
  Release rtx = full;
  rtx.version = "1.7.1";
  rtx.resamplerLimits = {
      {Failure::Refused, "RoiAlign, for which TensorRT-RTX has no plugin", roiAlign}};
  return {.name = "tensorrt",
          .title = "TensorRT",
          .summary = "NVIDIA's TensorRT; engines were built with TensorRT-RTX 1.7.1, but not run",
          .aliases = {"trt", "tensorrt-rtx", "nv-tensorrt-rtx"},
          .versionOf = "TensorRT-RTX (1.x), then TensorRT",
          .source = "onnx-tensorrt: onnxOpImporters.cpp, onnxOpCheckers.cpp",
          .releases = {rtx, full},
          .stepLimits = {kNoNonZero,
                         {Failure::Refused, "any operator but Cast and Resize on 8-bit integers",
                          [](const StepInPlan& at) {
                            return !at.step.is<op::Input, op::Cast, op::Length, Resize>() &&
                                   (at.step.type == ElementType::UInt8 ||
                                    at.step.type == ElementType::Int8);
                          }}},
          .resamplerLimits =
              {kNoMicrosoftGridSample,
               kNoAffineGrid,
               kSamplesOnlyImages,
               kReadsAbsentRatioAsOne,
               {Failure::Miscomputed,
                "the modes linear and cubic of GridSample-20, which it takes for nearest",
                [](const Resampler& node) {
                  return gridSample(node) && node.mode != Mode::Nearest &&
                         node.writtenAttributes.contains("mode") &&
                         (node.opset >= 20) != node.hasMisnamedMode;
                }}},
          .tensorLimits = {{Failure::Refused, "dimensions that a float input decides",
                            followsFloatInput}},
          .errors = kTensorrtErrors};
}

}  // namespace resize_fix
