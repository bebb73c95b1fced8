#include "lib/plan/proof.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

const Limits kWebnnLimits = {
    {Failure::LeftToCpu, "opsets before 11", beforeOpset11},
    {Failure::LeftToCpu, "any rank but 4", notRank4},
    {Failure::LeftToCpu, kElementType,
     typeIsNot<ElementType::Float, ElementType::Float16, ElementType::Int8, ElementType::UInt8>},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "antialias", antialiased},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "keep_aspect_ratio_policy", hasPolicy},
    kNeedsFoldedParameter,
    {Failure::LeftToCpu, "axes that are not exactly two",
     [](const Resize& resize) { return listsAxes(resize) && resize.spelling.axes->size() != 2; }},
    {Failure::LeftToCpu, "a change of batch or channels without the axes attribute",
     [](const Resize& resize) { return !listsAxes(resize) && changesBatchOrChannels(resize); }},
    wrongCrop("tf_crop_and_resize, whose roi it does not read", crops),
};

const Misreading kIgnoresCoordinates{"ignores coordinate_transformation_mode and nearest_mode",
                                     [](Resize& resize) {
                                       resize.kernel.coordinates = Coordinates::HalfPixel;
                                       resize.kernel.rounding = Rounding::PreferFloor;
                                     }};

// WebNN says that a tie goes down, but Chromium on DirectML has been seen to take the upper input.
const Limits kUnconfirmed = {
    {Failure::Miscomputed,
     "nearest half way between two inputs, which browsers may round either way",
     [](const Resize& resize) {
       Resize down = resize;
       kIgnoresCoordinates.apply(down);
       Resize up = down;
       up.kernel.rounding = Rounding::PreferCeil;
       return nearest(resize) && !prove(down, Plan::of(up)).holds();
     }}};

const StepLimits kWebnnSteps = {
    // Chromium's TFLite backend fails on it, and ONNX Runtime does not fall back.
    {Failure::Refused, "a grouped ConvTranspose in some browsers",
     [](const StepInPlan& at) {
       return convolvesTransposed(at) && at.step.as<op::Conv>()->group > 1;
     }},
    {Failure::LeftToCpu, "int64 indices in some browsers",
     [](const StepInPlan& at) {
       return at.step.is<op::Gather>() && at.operand.type == ElementType::Int64;
     }},
    {Failure::LeftToCpu, "other operators on any type but float32 and float16 in some browsers",
     [](const StepInPlan& at) {
       return !at.step.is<Resize>() && !typesIn(at, {ElementType::Float, ElementType::Float16});
     }},
};

}  // namespace

Target backends::webNn() {
  const auto release = [](std::string_view version, Failure failure, std::string_view what) {
    return Release{.version = version,
                   .basis = Basis::Source,
                   .limits = kWebnnLimits + kUnconfirmed,
                   .misreadings = {kIgnoresCoordinates, kUsesOutputOverInput},
                   .stepLimits = {{failure, what, stepIs<op::DepthToSpace>}}};
  };
  return {.name = "webnn",
          .title = "WebNN",
          .summary = "ONNX Runtime's WebNN provider",
          .versionOf = "ONNX Runtime",
          .source =
              "onnxruntime/core/providers/webnn/builders/impl/resize_op_builder.cc, just after "
              "ONNX Runtime 1.24",
          .releases = {release("1.24", Failure::LeftToCpu, "DepthToSpace"),
                       release("1.25", Failure::Doubted,
                               "DepthToSpace, for which the browser must take rank 6")},
          .stepLimits = mobileStepLimits() + kWebnnSteps,
          .resamplerLimits = {kLeavesOperatorsToCpu,
                              {Failure::LeftToCpu, "an interpolation above rank 5",
                               [](const Resampler& node) { return node.chainRank > 5; }}},
          .modelLimits = {ModelLimit::DynamicShapes},
          .errors = {.signatures = {"WebNN", "WebNNExecutionProvider"}}};
}

}  // namespace resize_fix
