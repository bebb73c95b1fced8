#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

bool lacksKernelForIntegers(const StepInPlan& at) {
  const bool isInt32 = at.node.type == ElementType::Int32;
  const bool has = at.step.is<op::Cast, op::Gather>()
                       ? isInt32 || at.node.type == ElementType::UInt8
                       : isInt32 && !at.step.is<op::Slice, op::DepthToSpace>();
  // The optimizer moves a Transpose across a Cast.
  const bool mayTranspose = at.step.is<op::Transpose>() && isInteger(at.node.type);
  return (handlesIntegerData(at) || mayTranspose) && !has;
}

const StepLimits kWebgpuSteps = {
    {Failure::Refused, "a depthwise convolution at rank 5",
     [](const StepInPlan& at) { return at.step.is<op::Conv>() && at.input.shape.size() > 4; }},
    {Failure::LeftToCpu, "most operators on integers", lacksKernelForIntegers},
    {Failure::LeftToCpu, "doubles",
     [](const StepInPlan& at) { return at.step.type == ElementType::Double; }},
    {Failure::LeftToCpu, "a Cast of int64 data",
     [](const StepInPlan& at) {
       return at.step.is<op::Cast>() && at.input.is<op::OtherInput>() &&
              at.input.type == ElementType::Int64;
     }},
    {Failure::LeftToCpu, "Round",
     [](const StepInPlan& at) {
       const auto* cast = at.step.as<op::Cast>();
       return cast != nullptr && cast->rounds && !cast->byFloor && at.opset >= 11;
     }},
};

}  // namespace

Target backends::webGpu() {
  Release release = onnxRuntimeCpu("1.32.0", Basis::Run);
  release.version = "0.4.0";
  release.limits =
      Limits{
          {Failure::LeftToCpu, "Upsample", upsample},
          {Failure::LeftToCpu, kElementType,
           typeIsNot<ElementType::Float, ElementType::Float16, ElementType::Int32>},
          {Failure::Refused, "cubic on float16",
           [](const Resize& resize) {
             return cubic(resize) && resize.type == ElementType::Float16;
           }},
          {Failure::Refused, "ranks other than 2 to 5",
           [](const Resize& resize) { return resize.rank() == 1 || resize.rank() > 5; }},
          {Failure::Refused, "antialias", antialiased},
          {Failure::Refused, "Resize-10 at rank 5",
           [](const Resize& resize) { return resize10(resize) && resize.rank() == 5; }},
          {Failure::Miscomputed, "linear and cubic in NHWC",
           [](const Resize& resize) {
             return !nearest(resize) && resize.rank() == 4 && changes(resize, 1);
           }},
      } +
      release.limits;
  release.resamplerLimits =
      ResamplerLimits{{Failure::LeftToCpu, "a GridSample from opset 20, and com.microsoft's",
                       [](const Resampler& node) {
                         return gridSample(node) && (node.opset >= 20 || node.isMicrosoft);
                       }},
                      kLeavesAffineGridToCpu} +
      release.resamplerLimits + ResamplerLimits{{Failure::LeftToCpu, "RoiAlign", roiAlign}};
  release.arithmetics = {Arithmetic::Float32, Arithmetic::Float32ByInverse};
  return {.name = "webgpu",
          .title = "WebGPU",
          .summary = "ONNX Runtime's WebGPU provider",
          .versionOf = "the onnxruntime-ep-webgpu plugin",
          .source = "onnxruntime/core/providers/webgpu/tensor/upsample.cc, resize_impl.cc",
          .releases = {release},
          .stepLimits = kWebgpuSteps,
          .errors = {.signatures = {"WebGPU", "WebGpuExecutionProvider",
                                    "antialias attribute of Resize operator is NOT implemented"}}};
}

}  // namespace resize_fix
