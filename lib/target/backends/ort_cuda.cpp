#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

Target backends::ortCuda() {
  Release release = onnxRuntimeCpu("1.24", Basis::Source);
  // Its types are its own, and only the CPU's Q/DQ pairs are dropped.
  std::erase_if(release.limits, [](const Limit& limit) { return limit.what == kElementType; });
  release.dropsQdq = false;
  release.limits =
      Limits{
          {Failure::LeftToCpu, "opset 19 and later",
           [](const Resize& resize) { return resize.opset >= 19; }},
          {Failure::LeftToCpu, kElementType,
           [](const Resize& resize) {
             using enum ElementType;
             return !typeIn(resize, {Float, Double, Float16, Int32, UInt8});
           }},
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
      } +
      release.limits;
  return {.name = "ort-cuda",
          .summary = "ONNX Runtime's CUDA provider",
          .versionOf = "ONNX Runtime",
          .source =
              "onnxruntime/core/providers/cuda/tensor/upsample.cc, resize_impl.cu, just after ONNX "
              "Runtime 1.24",
          .releases = {release}};
}

}  // namespace resize_fix
