#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

const Limits kLimits = {
    {Failure::Refused, "this coordinate_transformation_mode",
     [](const Resize& resize) {
       return coordinatesIn(resize, {Coordinates::HalfPixelSymmetric, Coordinates::Crop});
     }},
    {Failure::Miscomputed, "cubic on batch or channels, as in NHWC",
     [](const Resize& resize) {
       return cubic(resize) && resize.rank() >= 4 && mayChangeBatchOrChannels(resize);
     }},
};

const Misreadings kMisreadings = {
    kIgnoresPolicy,
    kIgnoresAntialias,
    kIgnoresExcludeOutside,
    {"reads nearest Upsample and Resize-10 with the defaults of opset 11",
     [](Resize& resize) {
       if (beforeOpset11(resize) && nearest(resize)) resize.kernel = {};
     }},
    // Also for scales that the run decides: one short axis is enough.
    {kCopiesSameLength.what, kCopiesSameLength.apply},
};

}  // namespace

Target backends::openVino() {
  return {.name = "openvino",
          .summary = "OpenVINO's ONNX frontend and CPU plugin",
          .versionOf = "OpenVINO",
          .source = "src/frontends/onnx/frontend/src/op/resize.cpp",
          .releases = {{"2026.4.1", Basis::Run, kLimits, kMisreadings, {Arithmetic::Float32}}},
          // It is wrong where one Pad follows another in front of a convolution.
          .stepLimits = {kDoubtsPad},
          .preference = Preference::AsWritten};
}

}  // namespace resize_fix
