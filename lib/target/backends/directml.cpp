#include <cmath>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

bool hasTooManyAxes(const Resize& resize) {
  size_t axes = 0;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    if (!resize.axes[axis].input.is(1) || !resize.outputLength(axis).is(1)) ++axes;
  }
  return axes > 4;
}

// DirectML stretches a roi that spans less than the distance between two inputs, and cannot reduce
// a longer axis to one output.
bool cropsFromTheCorner(const Resize& resize) {
  return std::ranges::all_of(resize.changedAxes(), [&](size_t axis) {
    const auto span = resize.span(axis);
    return span && span->roiStart == 0 &&
           (span->input == 1 ||
            (span->output > 1 && span->roiEnd * static_cast<double>(span->input - 1) >= 1));
  });
}

const Limits kEveryDirectmlRelease = {
    {Failure::LeftToCpu, kElementType,
     [](const Resize& resize) {
       using enum ElementType;
       return !typeIn(resize, {Float, Float16}) &&
              !(resize.opset >= 11 && typeIn(resize, {Int8, UInt8}));
     }},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    kFillsOnlyWithZero,
    {Failure::Refused, "tf_crop_and_resize with the axes attribute, on which it crashes",
     [](const Resize& resize) { return crops(resize) && listsAxes(resize); }},
    {Failure::Refused, "more than 4 axes that are longer than 1", hasTooManyAxes},
    {Failure::Miscomputed, "antialias, for which it has another filter",
     [](const Resize& resize) { return antialiased(resize) && !nearest(resize); }},
    wrongCrop("a crop that leaves the input, which it clamps at the edge", extrapolates),
    kTruncatesIntegers,
    {Failure::Miscomputed,
     "tf_half_pixel_for_nn that does not round down, which shifts batch and channels too",
     [](const Resize& resize) {
       return coordinatesIn(resize, {Coordinates::TfHalfPixel}) &&
              !(nearest(resize) && roundingIn(resize, {Rounding::Floor, Rounding::PreferFloor}));
     }},
    {Failure::Miscomputed, "most crops",
     [](const Resize& resize) {
       return crops(resize) && !(linear(resize) && cropsFromTheCorner(resize));
     },
     nullptr,
     [](const Resize& resize) {
       return "all but linear ones that start at 0: " + describeCrop(resize);
     }},
    {Failure::Miscomputed, "nearest with half_pixel_symmetric, whose ties it may round either way",
     [](const Resize& resize) {
       return nearest(resize) && coordinatesIn(resize, {Coordinates::HalfPixelSymmetric});
     }},
};

const Misreadings kDirectmlMisreadings = {
    {"reads Upsample and Resize-10 with the defaults of opset 11",
     [](Resize& resize) {
       if (resize.kernel.rounding == Rounding::Legacy) resize.kernel = {.mode = resize.kernel.mode};
     }},
    kReadsPytorchAsHalfPixel,
    kIgnoresPolicy,
};

const StepLimits kDirectmlSteps = {
    {Failure::Refused, "MatMul above rank 4",
     [](const StepInPlan& at) { return at.step.is<op::MatMul>() && rankOf(at) > 4; }},
    {Failure::LeftToCpu, "arithmetic on doubles",
     [](const StepInPlan& at) {
       return at.step.is<op::Elementwise, op::WeightedMean, op::MatMul, op::Conv>() &&
              at.step.type == ElementType::Double;
     }},
    {Failure::LeftToCpu, "MatMul and convolutions on any type but float32 and float16",
     [](const StepInPlan& at) {
       return at.step.is<op::MatMul, op::Conv>() &&
              !typesIn(at, {ElementType::Float, ElementType::Float16});
     }},
    {Failure::LeftToCpu, "convolutions from opset 22",
     [](const StepInPlan& at) { return at.step.is<op::Conv>() && at.opset >= 22; }},
    {Failure::LeftToCpu, "Cast, Pad, Reshape, Shape and Transpose from opset 23",
     [](const StepInPlan& at) {
       return at.opset >= 23 && at.step.is<op::Cast, op::Pad, op::Reshape, op::Length,
                                           op::Transpose, op::WeightedMean, op::Fill>();
     }},
};

bool hasDynamicImage(const Resize& resize) {
  return resize.rank() >= 4 && (resize.axes[resize.rank() - 1].input.varies ||
                                resize.axes[resize.rank() - 2].input.varies);
}

// DirectML only has a floor and a ceiling, so the provider shifts the coordinate to round it.
int64_t nearestInDirectml(const Table& table, int64_t output) {
  using enum Coordinates;
  const Span& span = table.span();
  const Coordinates coordinates = table.kernel().coordinates;
  const Rounding rounding = table.kernel().rounding;
  if (span.input <= 1 || span.output <= 1 || coordinates == Crop ||
      coordinates == HalfPixelSymmetric)
    return table.roundFloat(table.floatCoordinate(output));
  const float scale = coordinates == AlignCorners
                          ? static_cast<float>(span.output - 1) / static_cast<float>(span.input - 1)
                          : static_cast<float>(span.scale.value());
  const float i = static_cast<float>(output) +
                  (coordinates == HalfPixel || coordinates == TfHalfPixel ? 0.5F : 0);
  float shift = coordinates == HalfPixel ? 0.5F : 0;
  if (rounding == Rounding::PreferFloor) shift += 0.5F;
  if (rounding == Rounding::PreferCeil) shift -= 0.5F;
  const bool roundsUp = rounding == Rounding::Ceil || rounding == Rounding::PreferFloor;
  return toInteger(roundsUp ? std::ceil(i / scale - shift) : std::floor(i * (1 / scale) - shift));
}
constexpr Arithmetic::Nearest kDirectmlNearest{nearestInDirectml, /*isExactAtPowersOfTwo=*/true};

constexpr std::string_view kOldDllAdvice =
    R"(The usual cause is a DirectML.dll that is older than your ONNX Runtime needs: put the one that
came with it beside the program. Pinning the shape does not help. The command is for where you
cannot change the DLL, or where that is no cure.)";

const ErrorPhrases kDirectmlErrors{
    .signatures = {"DmlExecutionProvider", "DirectML", "MLOperatorAuthorImpl", "80070057"},
    .known = {{"80070057",
               {Rule::TargetRefuses, Rule::TargetAdvice},
               kOldDllAdvice,
               "--target directml,no-resize"}},
    .alsoReportedAs = Rule::TargetMiscomputes};

}  // namespace

Target backends::directMl() {
  return {
      .name = "directml",
      .title = "DirectML",
      .summary = "ONNX Runtime's DirectML provider; run under Wine on a software GPU",
      .aliases = {"dml"},
      .versionOf = "ONNX Runtime",
      .source =
          "onnxruntime/core/providers/dml/DmlExecutionProvider/src/Operators/DmlOperatorResize.cpp",
      .releases = {{"1.24.4", Basis::Run, kEveryDirectmlRelease, kDirectmlMisreadings,
                    anyFloat32() +
                        std::vector{Arithmetic(Arithmetic::Float32ByStep, &kDirectmlNearest)}}},
      .stepLimits = kDirectmlSteps,
      .resamplerLimits = {kNoMisnamedMode,
                          kLeavesAffineGridToCpu,
                          kWrongForCubicAtBorder,
                          {Failure::LeftToCpu, "a GridSample from opset 20, and com.microsoft's",
                           [](const Resampler& node) {
                             return gridSample(node) && (node.opset >= 20 || node.isMicrosoft);
                           }},
                          {Failure::Miscomputed,
                           "a RoiAlign with output_half_pixel, or before opset 16",
                           [](const Resampler& node) { return roiAlign(node) && !node.halfPixel; }},
                          {Failure::Refused, "RoiAlign from opset 22",
                           [](const Resampler& node) {
                             return roiAlign(node) && node.opset >= 22;
                           }}},
      .missingTypes = {ElementType::String},
      .advice = {{"a DirectML.dll that is older than ONNX Runtime needs fails on a Resize with "
                  "error 80070057, and on a dynamic shape only when the model is first run",
                  "put the DirectML.dll that came with your ONNX Runtime beside the program, or "
                  "remove the Resize with '--target directml,no-resize'; a static shape fails too",
                  hasDynamicImage}},
      .errors = kDirectmlErrors};
}

}  // namespace resize_fix
