#include <algorithm>
#include <cmath>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

// MNN finds the inputs for cubic interpolation by truncating the coordinate, which is off by one
// for a negative coordinate.
bool samplesBeforeFirstInput(const Resize& resize) {
  return coordinatesIn(resize, {HalfPixel, PytorchHalfPixel}) &&
         std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
           return axis >= 2 && enlarges(resize, axis) && !resize.axes[axis].input.is(1);
         });
}

const Limits kMnnLimits = {
    kWrongForIntegerBlends,
    {Failure::Refused, "a constant of one element, and Upsample of any constant",
     [](const Resize& resize) {
       const auto isOne = [](const Axis& axis) { return axis.input.is(1); };
       return resize.readsConstant && (upsample(resize) || std::ranges::all_of(resize.axes, isOne));
     }},
    {Failure::Refused, "ranks other than 3 to 5",
     [](const Resize& resize) { return resize.rank() < 3 || resize.rank() > 5; }},
    {Failure::Miscomputed, "the axes attribute, which it does not read",
     [](const Resize& resize) {
       return listsAxes(resize) &&
              !(resize.bySizes && resize.rank() == 4 && resize.spelling.axes == Integers{2, 3});
     }},
    {Failure::Miscomputed, "a change of batch or channels, as in NHWC", mayChangeBatchOrChannels},
    wrongCrop("tf_crop_and_resize", crops),
    {Failure::Refused, "Upsample, linear and cubic at rank 5",
     [](const Resize& resize) {
       return resize.rank() == 5 && (upsample(resize) || !nearest(resize));
     }},
    {Failure::Miscomputed,
     "half_pixel with scales at rank 3, whose offset it takes from a scale that is not set",
     [](const Resize& resize) {
       return resize.rank() == 3 && !nearest(resize) && !resize.bySizes &&
              (coordinatesIn(resize, {HalfPixel}) || resize10(resize));
     }},
    {Failure::Miscomputed, "nearest that rounds at rank 5, with more than 4 channels",
     [](const Resize& resize) {
       if (resize.rank() != 5 || !nearest(resize)) return false;
       const Term& channels = resize.axes[1].input;
       return !roundingIn(resize, {Rounding::Floor}) &&
              !(channels.isConstant() && channels.factor <= 4);
     }},
    {Failure::Miscomputed, "pytorch_half_pixel at rank 5",
     [](const Resize& resize) {
       return resize.rank() == 5 && coordinatesIn(resize, {PytorchHalfPixel});
     }},
    {Failure::Miscomputed, "the first outputs of a half-pixel cubic that enlarges",
     [](const Resize& resize) { return cubic(resize) && samplesBeforeFirstInput(resize); }},
};

const Misreadings kMnnMisreadings = {
    kIgnoresPolicy,
    kReadsResize10AsOpset11,
    {"samples Upsample with output size over input size in place of the scale",
     [](Resize& resize) {
       if (upsample(resize)) useOutputOverInput(resize);
     }},
    {"takes an absent mode for linear",
     [](Resize& resize) {
       if (!resize.spelling.modeWritten && !upsample(resize)) resize.kernel.mode = Mode::Linear;
     }},
    {"reads ceil and round_prefer_ceil as round_prefer_floor",
     [](Resize& resize) {
       if (roundingIn(resize, {Rounding::Ceil, Rounding::PreferCeil}))
         resize.kernel.rounding = Rounding::PreferFloor;
     }},
    kIgnoresAntialias,
    kIgnoresExcludeOutside,
    kIgnoresCubicCoefficient,
    kReadsSymmetricAsAsymmetric,
};

// MNN computes a coordinate as index x stride + offset, and adds 0.499 to round it.
int64_t nearestInMnn(const Table& table, int64_t output) {
  const Kernel& kernel = table.kernel();
  const float step = table.floatStep();
  const float start = static_cast<float>(output) * step;
  const float x = kernel.coordinates == HalfPixel     ? start + (0.5F * step - 0.5F)
                  : kernel.coordinates == TfHalfPixel ? start + 0.5F * step
                                                      : table.floatCoordinate(output);
  return kernel.rounding == Rounding::PreferFloor ? toInteger(std::floor(x + 0.499F))
                                                  : table.roundFloat(x);
}
constexpr Arithmetic::Nearest kMnnNearest{nearestInMnn, /*isExactAtPowersOfTwo=*/false};

// What `tools/dev bench steps` prints. tests/benchmarks names the machine.
constexpr Costs kMnnCosts{.step = 21962,
                          .gather = {0.768, 9.25, 0},
                          .slice = {1.73, 0, 0},
                          .concat = {0.71, 0, 0},
                          .pad = {0.81, 28.9, 0},
                          .swapLastTwo = {1.03, 0, 0},
                          .moveAxis = {1.35, 0, 0},
                          .transpose = {1.78, 2.73, 0},
                          .depthToSpace = {4.18, 0, 0},
                          .elementwise = {0.458, 37.3, 0},
                          .matMul = {1.14, 0, 0.0505},
                          .matMulFromLeft = {2.27, 0, 0.046},
                          .conv = {0, 43.9, 0.112},
                          .convTranspose = {0, 21.5, 0.158},
                          .doubling = {3.92, 37.3, 0},
                          .nearest = {3.02, 45.7, 0},
                          .linear = {2.82, 37.4, 0},
                          .cubic = {4.1, 42.2, 0},
                          .antialias = {1.22, 3.72, 0},
                          .changeLayout = {0.259, 11.3, 0},
                          .nearestBeforeConv = {2.53, 22.8, 0},
                          .linearBeforeConv = {1.91, 20.5, 0},
                          .cubicBeforeConv = {3.3, 23.3, 0}};

const ErrorPhrases kMnnErrors{.signatures = {"MNN", "MNNConvert", "in onForward",
                                             "Compute Shape Error for", "interp's shape should be"},
                              .refusals = {"code ... in onForward", "Compute Shape Error for"},
                              .alsoReportedAs = Rule::TargetMiscomputes};

}  // namespace

Target backends::mnn() {
  return {.name = "mnn",
          .title = "MNN",
          .summary = "Alibaba's MNN",
          .versionOf = "MNN",
          .source = "tools/converter/source/onnx/ResizeOnnx.cpp, source/geometry/ConvertUtils.hpp",
          .releases = {{.version = "3.6.1",
                        .basis = Basis::Run,
                        .limits = kMnnLimits,
                        .misreadings = kMnnMisreadings,
                        .arithmetics = {Arithmetic(Arithmetic::Float32ByStep, &kMnnNearest)},
                        .costs = &kMnnCosts}},
          .stepLimits = {kConvolvesOnlyImages, kCrashesOnZeroStep},
          .resamplerLimits = {kNoAffineGrid,
                              {Failure::Miscomputed, "a cubic GridSample", samplesCubic},
                              {Failure::Miscomputed, "a GridSample with reflection", reflects},
                              kRoundsTiesAwayFromZero,
                              kReadsRoiAlign10AsHalfPixel},
          .preferences = {Preference::ScalesAsWritten, Preference::GatherOnLastAxis},
          .errors = kMnnErrors};
}

}  // namespace resize_fix
