#include "lib/graph/walk.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

// The provider knows a scale and a zero point for uint8 data only if the data comes from a
// QuantizeLinear or a QLinear operator.
bool followsQuantizer(const Resize& resize) {
  if (resize.source == nullptr) return false;
  constexpr size_t kLongestSearch = 16;
  const auto keepsScale = [](const Value& value) {
    return value.madeBy({"Transpose", "Resize", "Concat", "MaxPool", "Identity"}) != nullptr;
  };
  const Node* maker =
      sourcesOf(*resize.source->input(0), keepsScale, kLongestSearch).back()->producer;
  return maker != nullptr && (maker->isQuantize() || maker->op().starts_with("QLinear"));
}

const Limits kEveryLevel = {
    {Failure::LeftToCpu, "opsets before 11", beforeOpset11},
    {Failure::LeftToCpu, "any rank but 4", notRank4},
    {Failure::LeftToCpu, kElementType, typeIsNot<ElementType::Float, ElementType::UInt8>},
    {Failure::LeftToCpu, "data that is quantized to any type but uint8",
     [](const Resize& resize) {
       return resize.quantized.value_or(ElementType::UInt8) != ElementType::UInt8;
     }},
    {Failure::LeftToCpu, "uint8 data that does not come from a quantized operator",
     [](const Resize& resize) {
       return resize.type == ElementType::UInt8 && !followsQuantizer(resize);
     }},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "antialias", antialiased},
    kNeedsFoldedParameter,
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "the axes attribute", listsAxes},
    {Failure::LeftToCpu, "keep_aspect_ratio_policy", hasPolicy},
    kNearestOnlyAsymmetricFloor,
    onCoordinates(Failure::LeftToCpu, coordinatesAreNot<Asymmetric, HalfPixel, AlignCorners>),
    {Failure::Refused, "sizes beside an empty scales tensor, which it reads instead",
     [](const Resize& resize) { return resize.spelling.emptyScalesTensor; }},
    {Failure::LeftToCpu, "a change of batch or channels",
     [](const Resize& resize) { return !isImageInEitherLayout(resize); }},
    {Failure::LeftToCpu, "shrinking scales that do not divide evenly",
     [](const Resize& resize) {
       return !resize.bySizes && shrinksAnyAxis(resize) && !shrinksEvenly(resize);
     }},
};

const Limits kBeforeLevel30 = {{Failure::LeftToCpu,
                                "half_pixel and align_corners before Android 11",
                                coordinatesAreNot<Asymmetric>}};

const StepLimits kNnapiSteps = {
    {Failure::LeftToCpu, "ranks above 4",
     [](const StepInPlan& at) { return !at.step.is<op::Input>() && rankOf(at) > 4; }},
    {Failure::LeftToCpu, "other operators on any type but float32 and quantized uint8",
     [](const StepInPlan& at) {
       return !at.step.is<op::Input, Resize>() &&
              (!typesIn(at, {ElementType::Float}) ||
               at.node.quantized.value_or(ElementType::UInt8) != ElementType::UInt8);
     }},
    {Failure::LeftToCpu, "Gather, Slice, Pad and DepthToSpace on quantized data",
     [](const StepInPlan& at) {
       return at.plan.quantization &&
              at.step.is<op::Gather, op::Slice, op::Pad, op::DepthToSpace>();
     }},
    {Failure::LeftToCpu, "a convolution at any rank but 4", convolvesNoImage},
    kNoConvTranspose,
    kNoEarlySlice,
    kPadsOnlyWithConstant,
    kMultipliesOnlyMatrices,
};

}  // namespace

Target backends::nnapi() {
  const std::vector<Arithmetic> arithmetics{Arithmetic::Float32ByStep};
  return {
      .name = "nnapi",
      .title = "Android NNAPI",
      .summary = "ONNX Runtime's Android NNAPI provider",
      .versionOf = "the Android API level",
      .source =
          "onnxruntime/core/providers/nnapi/nnapi_builtin/builders/impl/resize_op_builder.cc, just "
          "after ONNX Runtime 1.24",
      .releases =
          {{"29", Basis::Source, kEveryLevel + kBeforeLevel30, {kUsesOutputOverInput}, arithmetics},
           {"30", Basis::Source, kEveryLevel, {kUsesOutputOverInput}, arithmetics}},
      .stepLimits = mobileStepLimits() + kNnapiSteps,
      .resamplerLimits = {kLeavesOperatorsToCpu, kLeavesGatherNdToCpu},
      .modelLimits = {ModelLimit::DynamicShapes},
      .firstForms = {Form::Slice, Form::Gather},
      .preferences = {Preference::QuantizedSteps},
      .errors = {.signatures = {"NNAPI", "NnapiExecutionProvider"}}};
}

}  // namespace resize_fix
