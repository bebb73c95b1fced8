#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

Target backends::webGpu() {
  Release release = onnxRuntimeCpu("1.32.0", Basis::Run);
  release.version = "0.4.0";
  release.limits =
      Limits{
          {Failure::LeftToCpu, "Upsample", upsample},
          {Failure::LeftToCpu, kElementType,
           [](const Resize& resize) {
             return !typeIn(resize, {ElementType::Float, ElementType::Float16});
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
  release.arithmetics = {Arithmetic::Float32, Arithmetic::Float32ByInverse};
  return {.name = "webgpu",
          .summary = "ONNX Runtime's WebGPU provider",
          .versionOf = "the onnxruntime-ep-webgpu plugin",
          .source = "onnxruntime/core/providers/webgpu/tensor/upsample.cc, resize_impl.cc",
          .releases = {release},
          .stepLimits = {
              {Failure::Refused, "a depthwise convolution at rank 5", [](const StepInPlan& at) {
                 return at.step.is<op::Conv>() && at.input.shape.size() > 4;
               }}}};
}

}  // namespace resize_fix
