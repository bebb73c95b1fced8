#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

const Limits kEveryOrtCudaRelease = {
    {Failure::LeftToCpu, kElementType,
     typeIsNot<ElementType::Float, ElementType::Double, ElementType::Float16, ElementType::Int32,
               ElementType::UInt8>},
    {Failure::Refused, "ranks above 5", [](const Resize& resize) { return resize.rank() > 5; }},
    wrongCrop("a crop with a constant roi, for which it reads zeros",
              [](const Resize& resize) {
                return crops(resize) && std::ranges::all_of(resize.axes, &Axis::hasConstantRoi);
              }),
    {Failure::Miscomputed, "linear on integers, whose weights it makes integers too",
     [](const Resize& resize) { return linear(resize) && isInteger(resize.type); }},
    {Failure::Miscomputed, "linear and cubic in NHWC, since it works on the last axes",
     [](const Resize& resize) {
       return !nearest(resize) && !antialiased(resize) && resize.rank() == 4 && changes(resize, 1);
     }},
    {Failure::Refused, "Upsample above rank 4, and linear Upsample at ranks 1 and 3",
     [](const Resize& resize) {
       return upsample(resize) && (resize.rank() > 4 || (linear(resize) && resize.rank() % 2 == 1));
     }},
    {Failure::Miscomputed, "Upsample by a scale that may not be whole, which it rounds up",
     [](const Resize& resize) { return upsample(resize) && !hasWholeFactors(resize); }},
};

// The releases that removed these limits are inferred from the dates of the changes.
const Limits kCudaBefore125 = {
    {Failure::LeftToCpu, "opset 19 and later",
     [](const Resize& resize) { return resize.opset >= 19; }},
    {Failure::Miscomputed, "linear at ranks 3 and 5, where it writes past the end of a buffer",
     [](const Resize& resize) {
       return linear(resize) && !antialiased(resize) && !upsample(resize) &&
              (resize.rank() == 3 || resize.rank() == 5);
     }},
};
const Limits kCudaBefore127 = {{Failure::Refused, "antialias in NHWC", [](const Resize& resize) {
                                  return antialiased(resize) && resize.rank() == 4 &&
                                         changes(resize, 1);
                                }}};
constexpr StepLimit kNoPad19{Failure::LeftToCpu, "Pad from opset 19", [](const StepInPlan& at) {
                               return at.step.is<op::Pad>() && at.opset >= 19;
                             }};
constexpr StepLimit kNoConvTranspose22{
    Failure::LeftToCpu, "ConvTranspose from opset 22",
    [](const StepInPlan& at) { return convolvesTransposed(at) && at.opset >= 22; }};

Release cudaRelease(std::string_view version, const Limits& limits, const StepLimits& stepLimits) {
  Release release = onnxRuntimeCpu(version, Basis::Source);
  // The CUDA provider supports its own set of types, and Q/DQ pairs are dropped only for the CPU
  // provider.
  std::erase_if(release.limits,
                [](const Limit& limit) { return limit.applies == hasTypeThatCpuLacks; });
  std::erase(release.modelLimits, ModelLimit::QdqAroundResize);
  release.limits = limits + kEveryOrtCudaRelease + release.limits;
  release.stepLimits = stepLimits;
  release.resamplerLimits = {kNoMisnamedMode, kLeavesAffineGridToCpu};
  if (version < "1.25")
    release.resamplerLimits.push_back(
        {Failure::LeftToCpu, "GridSample from opset 20, and RoiAlign from opset 16",
         [](const Resampler& node) {
           return !node.isMicrosoft && isOperator(node) && node.opset >= (roiAlign(node) ? 16 : 20);
         }});
  return release;
}

}  // namespace

Target backends::ortCuda() {
  return {
      .name = "ort-cuda",
      .title = "ONNX Runtime (CUDA)",
      .summary = "ONNX Runtime's CUDA provider",
      .aliases = {"cuda"},
      .versionOf = "ONNX Runtime",
      .source =
          "onnxruntime/core/providers/cuda/tensor/upsample.cc, resize_impl.cu, just after ONNX "
          "Runtime 1.24",
      .releases = {cudaRelease("1.24", kCudaBefore125 + kCudaBefore127,
                               {kNoPad19, kNoConvTranspose22}),
                   cudaRelease("1.25", kCudaBefore127, {kNoConvTranspose22}),
                   cudaRelease("1.27", {}, {})},
      .stepLimits = {{Failure::LeftToCpu, "Pad on integers",
                      [](const StepInPlan& at) {
                        return at.step.is<op::Pad>() && isInteger(at.step.type);
                      }}},
      .errors = {.signatures = {"CUDAExecutionProvider", "providers/cuda", "onnxruntime::cuda"}}};
}

}  // namespace resize_fix
