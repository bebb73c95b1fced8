#include <cmath>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

bool roundsLengthUp(const Resize& resize) {
  return !resize.bySizes && std::ranges::any_of(resize.axes, [](const Axis& axis) {
    const double length = axis.input.factor * axis.scaleOrSize.factor;
    return axis.input.isConstant() && axis.scaleOrSize.isConstant() &&
           std::round(length) != scaledLength(axis.input.factor, axis.scaleOrSize.factor);
  });
}

const Limits kLitertLimits = {
    {Failure::Refused, "ranks below 3 and above 5",
     [](const Resize& resize) { return resize.rank() < 3 || resize.rank() > 5; }},
    {Failure::Refused, "cubic at rank 5, or on dynamic lengths",
     [](const Resize& resize) {
       return cubic(resize) && (resize.rank() == 5 || !hasStaticImage(resize));
     }},
    {Failure::Refused, "dynamic lengths at any rank but 4",
     [](const Resize& resize) { return resize.rank() != 4 && !resize.isStatic(); }},
    onCoordinates(Failure::Refused,
                  [](const Resize& resize) {
                    return !coordinatesIn(resize, {Asymmetric, HalfPixel}) &&
                           (nearest(resize) ||
                            !coordinatesIn(resize, {PytorchHalfPixel, AlignCorners}));
                  }),
    {Failure::Refused, "this nearest_mode",
     [](const Resize& resize) {
       return nearest(resize) &&
              (roundingIn(resize, {Rounding::Ceil}) ||
               (roundingIn(resize, {Rounding::PreferCeil}) && !coordinatesIn(resize, {HalfPixel})));
     }},
    {Failure::Refused, "scales that are not constant",
     [](const Resize& resize) { return !resize.bySizes && isDecidedAtRunTime(resize); }},
    {Failure::Miscomputed, "a change of batch or channels, as in NHWC", changesBatchOrChannels},
    {Failure::Miscomputed, "the axes attribute, unless it lists the last ones in order",
     [](const Resize& resize) {
       const std::vector<size_t> axes = resize.listedAxes();
       return listsAxes(resize) && (!std::ranges::is_sorted(axes) || axes.size() < 2 ||
                                    axes.front() + axes.size() != resize.rank());
     }},
    {Failure::Miscomputed, "scales that give a fractional length which it rounds up",
     roundsLengthUp},
    {Failure::Refused, kElementType,
     typeIsNot<ElementType::Float, ElementType::Float16, ElementType::UInt8, ElementType::Int8,
               ElementType::Int16>},
    kWrongForIntegerBlends,
};

const Misreadings kLitertMisreadings = {
    kUsesOutputOverInput,
    kIgnoresAntialias,
    {"ignores nearest_mode",
     [](Resize& resize) {
       if (nearest(resize))
         resize.kernel.rounding =
             coordinatesIn(resize, {HalfPixel}) ? Rounding::PreferCeil : Rounding::Floor;
     }},
    {"reads linear Upsample as half_pixel",
     [](Resize& resize) {
       if (upsample(resize) && linear(resize)) resize.kernel = {.mode = Mode::Linear};
     }},
    {kReadsPytorchAsHalfPixel.what,
     [](Resize& resize) {
       if (linear(resize)) kReadsPytorchAsHalfPixel.apply(resize);
     },
     true},
};

const StepLimits kLitertSteps = {
    {Failure::Refused, "a ConvTranspose on dynamic lengths",
     [](const StepInPlan& at) { return convolvesTransposed(at) && !hasStaticInput(at); }},
    {Failure::Miscomputed, "a Slice next to a Resize or convolution, whose channels it has moved",
     stepIs<op::Slice>},
    {Failure::Refused, "a number of taps that the run decides, except on the last axis",
     [](const StepInPlan& at) {
       const auto* sum = at.step.as<op::WeightedMean>();
       return sum != nullptr && sum->axis + 1 < at.step.shape.size();
     }},
    {Failure::Miscomputed, "a MatMul with a matrix that the graph computes",
     [](const StepInPlan& at) { return at.step.is<op::MatMul>() && !at.operand.is<Constant>(); }},
    {Failure::Refused, "float64",
     [](const StepInPlan& at) { return at.step.type == ElementType::Double; }},
};

}  // namespace

Target backends::liteRt() {
  return {
      .name = "litert",
      .summary = "LiteRT (TensorFlow Lite), through the converter onnx2tf",
      .aliases = {"tflite", "tensorflow-lite", "onnx2tf"},
      .versionOf = "onnx2tf",
      .source = "onnx2tf/tflite_builder: op_registry.py, op_builders/shape.py",
      .releases =
          {{"2.6.9", Basis::Run, kLitertLimits, kLitertMisreadings, {Arithmetic::Float32ByStep}}},
      .stepLimits = kLitertSteps,
      .preferences = {Preference::ScalesAsWritten},
      .errors = {.signatures = {"onnx2tf", "TFLite", "LiteRT", "tensorflow.org/lite",
                                "ONNX_RESIZE failed"},
                 .alsoReportedAs = Rule::TargetMiscomputes}};
}

}  // namespace resize_fix
