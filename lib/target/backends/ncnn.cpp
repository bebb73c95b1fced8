#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

const Limits kLimits = {
    {Failure::Refused, "Resize-10", resize10},
    {Failure::Refused, "the axes attribute", listsAxes},
    {Failure::Refused, "tf_crop_and_resize", crops},
    {Failure::Refused, "a node whose mode is not written out",
     [](const Resize& resize) { return !resize.spelling.modeWritten; }},
    {Failure::Refused, "any nearest_mode but floor",
     [](const Resize& resize) {
       return resize.spelling.roundingWritten && !roundingIn(resize, {Rounding::Floor});
     }},
    {Failure::Refused, "a change of batch or channels, as in NHWC", changesBatchOrChannels},
    {Failure::Refused, "scales that are not constant",
     [](const Resize& resize) { return !resize.bySizes && isDecidedAtRunTime(resize); }},
    {Failure::Miscomputed, "any rank but 4, except rank 3 with scales and without cubic",
     [](const Resize& resize) {
       return resize.rank() != 4 && (resize.rank() != 3 || resize.bySizes || cubic(resize));
     }},
};

const Misreadings kMisreadings = {
    kIgnoresPolicy,
    {"always runs nearest as asymmetric with floor",
     [](Resize& resize) {
       if (nearest(resize)) resize.kernel = {Mode::Nearest, Asymmetric, Rounding::Floor};
     }},
    {"runs linear and cubic as half_pixel, unless they are align_corners",
     [](Resize& resize) {
       if (!nearest(resize) && !coordinatesIn(resize, {AlignCorners}))
         resize.kernel.coordinates = HalfPixel;
     }},
    kCopiesSameLength,
    kIgnoresAntialias,
    kIgnoresExcludeOutside,
    kIgnoresCubicCoefficient,
};

}  // namespace

Target backends::ncnn() {
  using enum Rule;
  return {
      .name = "ncnn",
      .summary = "Tencent's ncnn, converted with pnnx",
      .versionOf = "ncnn and pnnx",
      .source = "tools/pnnx/src/pass_level2/F_interpolate.cpp, src/layer/interp.cpp",
      .releases = {{"20261020", Basis::Run, kLimits, kMisreadings, {Arithmetic::Float32ByStep}}},
      // pnnx converts no Gather, no Slice with a step, and no DepthToSpace in this order.
      .forms = {Respell, WrapResize, SplitAxes, ConvTranspose, SliceConcat, MatMul},
      .preference = Preference::AsWritten,
      .convolvesOnlyImages = true,
      .hasNoBatchAxis = true};
}

}  // namespace resize_fix
