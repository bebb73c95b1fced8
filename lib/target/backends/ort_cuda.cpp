#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

const Limits kEveryOrtCudaRelease = {
    {Failure::LeftToCpu, kElementType,
     typeIsNot<ElementType::Float, ElementType::Double, ElementType::Float16, ElementType::Int32,
               ElementType::UInt8>},
    {Failure::Refused, "half_pixel_symmetric", coordinatesAre<Coordinates::HalfPixelSymmetric>},
    {Failure::Miscomputed, "linear on integers, whose weights it makes integers too",
     [](const Resize& resize) { return linear(resize) && isInteger(resize.type); }},
    {Failure::Refused, "antialias in NHWC",
     [](const Resize& resize) {
       return antialiased(resize) && resize.rank() == 4 && changes(resize, 1);
     }},
    {Failure::Miscomputed, "linear and cubic in NHWC, since it works on the last axes",
     [](const Resize& resize) {
       return !nearest(resize) && resize.rank() == 4 && changes(resize, 1);
     }},
    {Failure::Refused, "Upsample above rank 4, and linear Upsample at ranks 1 and 3",
     [](const Resize& resize) {
       return upsample(resize) && (resize.rank() > 4 || (linear(resize) && resize.rank() % 2 == 1));
     }},
    {Failure::Miscomputed, "Upsample by a scale that may not be whole, which it rounds up",
     [](const Resize& resize) { return upsample(resize) && !hasWholeFactors(resize); }},
};

const Limits kBeforeResize19 = {{Failure::LeftToCpu, "opset 19 and later",
                                 [](const Resize& resize) { return resize.opset >= 19; }}};

// Later releases add these kernels, but we do not know which is the first.
const StepLimits kOrtCudaSteps = {
    {Failure::LeftToCpu, "Pad from opset 19, and on integers",
     [](const StepInPlan& at) {
       return at.step.is<op::Pad>() && (at.opset >= 19 || isInteger(at.step.type));
     }},
    {Failure::LeftToCpu, "ConvTranspose from opset 22",
     [](const StepInPlan& at) { return convolvesTransposed(at) && at.opset >= 22; }},
};

Release cudaRelease(std::string_view version, const Limits& limits) {
  Release release = onnxRuntimeCpu(version, Basis::Source);
  // Its types are its own, and only the CPU's Q/DQ pairs are dropped.
  std::erase_if(release.limits,
                [](const Limit& limit) { return limit.applies == hasTypeThatCpuLacks; });
  std::erase(release.modelLimits, ModelLimit::QdqAroundResize);
  release.limits = limits + release.limits;
  return release;
}

}  // namespace

Target backends::ortCuda() {
  return {
      .name = "ort-cuda",
      .summary = "ONNX Runtime's CUDA provider",
      .aliases = {"cuda"},
      .versionOf = "ONNX Runtime",
      .source =
          "onnxruntime/core/providers/cuda/tensor/upsample.cc, resize_impl.cu, just after ONNX "
          "Runtime 1.24",
      .releases = {cudaRelease("1.24", kBeforeResize19 + kEveryOrtCudaRelease),
                   cudaRelease("1.25", kEveryOrtCudaRelease)},
      .stepLimits = kOrtCudaSteps,
      .errors = {.signatures = {"CUDAExecutionProvider", "providers/cuda", "onnxruntime::cuda"}}};
}

}  // namespace resize_fix
