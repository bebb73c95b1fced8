#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

Target backends::qnnGpu() {
  const Limits general =
      qnnProviderLimits() +
      Limits{
          {Failure::LeftToCpu, kElementType, typeIsNot<ElementType::Float, ElementType::Float16>},
          {Failure::LeftToCpu, "Upsample on float16",
           [](const Resize& resize) {
             return upsample(resize) && resize.type == ElementType::Float16;
           }},
          {Failure::LeftToCpu, "nearest_mode ceil",
           [](const Resize& resize) {
             return nearest(resize) && roundingIn(resize, {Rounding::Ceil});
           }},
      };
  const Limit noResizeYet{Failure::Refused, "every Resize", always, nullptr,
                          [](const Resize&) -> std::string {
                            return "the SDK has no general one before 2.28 (error 4005)";
                          }};
  const Limits before246 = {
      {Failure::Refused, "cubic", cubic},
      {Failure::Refused, "pytorch_half_pixel", coordinatesAre<Coordinates::PytorchHalfPixel>},
  };
  const Misreadings misreadings = {
      kReadsResize10AsOpset11,
      kUsesOutputOverInput,
      {"reads nearest Upsample as half_pixel",
       [](Resize& resize) {
         if (upsample(resize) && nearest(resize)) resize.kernel = {};
       }},
  };
  using enum Form;
  return {.name = "qnn-gpu",
          .title = "Qualcomm GPU",
          .summary = "Qualcomm's GPU, through ONNX Runtime's QNN provider",
          .aliases = {"adreno"},
          .versionOf = "the QNN SDK",
          .source = "resize_op_builder.cc; Qualcomm's QNN GPU Op Support Revision History",
          .releases = {{"2.22", Basis::Source, {noResizeYet}},
                       {"2.28", Basis::Source, general + before246, misreadings},
                       {"2.46", Basis::Source, general, misreadings}},
          .stepLimits = {kComputesUpToRank4,
                         {Failure::Doubted, "a convolution with groups",
                          [](const StepInPlan& at) {
                            return at.step.is<op::Conv>() && at.step.as<op::Conv>()->group > 1;
                          }}},
          .resamplerLimits = qnnProviderResamplerLimits() + ResamplerLimits{kLeavesGatherNdToCpu},
          .modelLimits = {ModelLimit::DynamicShapes, ModelLimit::LowPrecision},
          // These are ordered by the evidence that the GPU accepts them, not by speed. See
          // docs/qualcomm-gpu.md.
          .firstForms = {Gather, DepthToSpace, Slice, WeightedGather, MatMul},
          .missingTypes = {ElementType::Double, ElementType::String},
          .errors = {.signatures = {"libQnnGpu", "QnnGpu", "QNN ... error code 4005",
                                    "QNN ... error 4005"}}};
}

}  // namespace resize_fix
