#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

// The provider's check treats a dynamic dimension as 0, which is divisible by everything.
bool shrinksUnevenly(const Resize& resize) {
  const auto divides = [&](size_t axis) {
    const Ratio scale = resize.fixedScale(axis).value_or(Ratio());
    const Term& length = resize.axes[axis].input;
    return scale.numerator == 1 && scale.denominator > 1 &&
           (!length.isConstant() || length.integer() % scale.denominator == 0);
  };
  return !resize.bySizes && resize.rank() == 4 && shrinksAnyAxis(resize) &&
         !(divides(2) && divides(3));
}

// The crash happens while the provider decides whether to take the node, so it also affects nodes
// that the provider would not take.
constexpr Limit kCrashesOnEmptyScales{
    Failure::Refused, "sizes beside an empty scales tensor, which it reads past the end",
    [](const Resize& resize) { return resize.spelling.emptyScalesTensor && !notRank4(resize); }};

// XNNPACK runs these neighbours in NHWC, and the optimizer may move that layout past the node.
constexpr Limit kSpoiledByLayout{
    Failure::Refused, "cubic, and the axes attribute, after a Conv or a pool",
    [](const Resize& resize) {
      return resize.rank() == 4 && (cubic(resize) || listsAxes(resize)) &&
             comesAfter(resize, {"Conv", "ConvTranspose", "MaxPool", "AveragePool"});
    }};

const Limits kXnnpackLimits = {
    {Failure::LeftToCpu, "Upsample", upsample},
    {Failure::LeftToCpu, "any mode but linear",
     [](const Resize& resize) { return !linear(resize); }},
    {Failure::LeftToCpu, "any rank but 4", notRank4},
    {Failure::LeftToCpu, kElementType,
     typeIsNot<ElementType::Float, ElementType::Float16, ElementType::Int8, ElementType::UInt8>},
    {Failure::Refused, "float16 from opset 19, which it takes but has no kernel for",
     [](const Resize& resize) {
       return resize.type == ElementType::Float16 && resize.opset >= 19;
     }},
    {Failure::LeftToCpu, "channels that change or are dynamic",
     [](const Resize& resize) { return changes(resize, 1) || resize.axes[1].input.varies; }},
    {Failure::Miscomputed, "a change of batch",
     [](const Resize& resize) { return changes(resize, 0); }},
    kNeedsFoldedParameter,
    kCrashesOnEmptyScales,
    {Failure::Refused, "Resize-10, which it takes but cannot load", resize10},
    {Failure::LeftToCpu, "antialias", antialiased},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "the axes attribute", listsAxes},
    {Failure::LeftToCpu, "keep_aspect_ratio_policy", hasPolicy},
    kFillsOnlyWithZero,
    onCoordinates(Failure::LeftToCpu,
                  [](const Resize& resize) {
                    const auto isLong = [&](size_t axis) {
                      return resize.outputLength(axis).isConstant() &&
                             resize.outputLength(axis).factor > 1;
                    };
                    return !coordinatesIn(resize, {Asymmetric, HalfPixel, AlignCorners}) &&
                           !(coordinatesIn(resize, {PytorchHalfPixel}) && isLong(2) && isLong(3));
                  }),
    {Failure::LeftToCpu, "shrinking scales that do not divide evenly", shrinksUnevenly},
    {Failure::Refused, "a dynamic height or width, since it fixes the output's when it loads",
     [](const Resize& resize) { return !hasStaticImage(resize); }},
};

}  // namespace

Target backends::xnnpack() {
  // XNNPACK runs on the CPU itself, so a node that it leaves to the CPU provider loses nothing.
  static const Release kCpu = [] {
    Release cpu = onnxRuntimeCpu("1.21", Basis::Run);
    cpu.limits.push_back(kCrashesOnEmptyScales);
    cpu.limits.push_back(kSpoiledByLayout);
    cpu.arithmetics.emplace_back(Arithmetic::Float32Tolerant);
    return cpu;
  }();
  Limits limits = kXnnpackLimits;
  for (Limit& limit : limits) {
    if (limit.failure == Failure::LeftToCpu) limit.fallback = &kCpu;
  }
  return {
      .name = "xnnpack",
      .title = "XNNPACK",
      .summary = "ONNX Runtime's XNNPACK provider",
      .versionOf = "ONNX Runtime",
      .source = "onnxruntime/core/providers/xnnpack/tensor/resize.cc, just after ONNX Runtime 1.24",
      .releases = {{.version = "1.21",
                    .basis = Basis::Run,
                    .limits = limits,
                    .misreadings = {kUsesOutputOverInput},
                    .modelLimits = kCpu.modelLimits,
                    .costs = &measured::kOnnxRuntime}},
      .stepLimits = {{Failure::Refused,
                      "convolutions from opset 22, which it takes but has no kernel for",
                      [](const StepInPlan& at) {
                        return at.step.is<op::Conv>() && at.opset >= 22;
                      }}},
      // XNNPACK leaves all these operators to the CPU provider.
      .resamplerLimits = kCpu.resamplerLimits,
      .errors = {.signatures = {"XnnpackExecutionProvider", "com.ms.internal.nhwc:Resize(10)",
                                "providers/xnnpack", "onnxruntime::xnnpack"}}};
}

}  // namespace resize_fix
