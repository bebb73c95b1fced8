#include "lib/graph/walk.h"
#include "lib/resize/compare.h"
#include "lib/resize/sample.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

// An example is 800 / min(height, width). OpenVINO inverts such a division when it infers the
// output's shape.
bool dividesByReduction(const Resize& resize) {
  constexpr int kLongestSearch = 256;
  // Each value is paired with whether it is part of a divisor.
  std::vector<std::pair<const Value*, bool>> pending{{resize.parameter, false}};
  for (int steps = 0; steps < kLongestSearch && !pending.empty(); ++steps) {
    const auto [value, divides] = pending.back();
    pending.pop_back();
    const Node* node = value != nullptr ? origin(*value).producer : nullptr;
    if (node == nullptr || node->is({"Shape"})) continue;
    if (divides && node->op().starts_with("Reduce")) return true;
    for (size_t input = 0; input < node->inputs.size(); ++input)
      pending.emplace_back(node->input(input), divides || (node->is({"Div"}) && input == 1) ||
                                                   node->is({"Reciprocal"}));
  }
  return false;
}

// Only for align_corners, OpenVINO multiplies the index by the stride between outputs.
bool missesAlignedTie(const Resize& resize) {
  bool misses = false;
  const auto agrees = [&](const Resize& sample) {
    misses = findDifference(sample, sample, Arithmetic::Float32ByStep).has_value();
    return !misses;
  };
  if (nearest(resize) && coordinatesIn(resize, {Coordinates::AlignCorners}))
    forEachSample(resize, agrees, Relations::Followed);
  return misses;
}

const Limits kOpenvinoLimits = {
    {Failure::Miscomputed, "a tie of nearest with align_corners, which it rounds in float32",
     missesAlignedTie},
    {Failure::Miscomputed,
     "scales or sizes that are computed by dividing by a ReduceMin or the like",
     dividesByReduction},
    onCoordinates(Failure::Refused,
                  coordinatesAre<Coordinates::HalfPixelSymmetric, Coordinates::Crop>),
    kNoNegativeAxes,
    {Failure::Refused, "a change of batch",
     [](const Resize& resize) { return resize.rank() >= 4 && changes(resize, 0); }},
    {Failure::Refused, "a change of channels above rank 4",
     [](const Resize& resize) { return resize.rank() > 4 && changes(resize, 1); }},
    {Failure::Miscomputed, kCubicOnIntegersOverflows.what,
     [](const Resize& resize) {
       return kCubicOnIntegersOverflows.applies(resize) && notRank4(resize);
     }},
    {Failure::Miscomputed, "cubic on batch or channels, as in NHWC",
     [](const Resize& resize) {
       return cubic(resize) && (resize.rank() >= 4 ? mayChangeBatchOrChannels(resize)
                                                   : resize.rank() == 3 && changes(resize, 0));
     }},
};

// OpenVINO is wrong if one Pad follows another in front of a convolution. With Gathers in place of
// our Pad, a convolution is safe, and is often the fastest replacement there.
constexpr StepLimit kDoubtsOnlyPad{
    Failure::Doubted, "a Pad, or a Resize that needs one",
    [](const StepInPlan& at) { return !at.step.is<op::Conv>() && kDoubtsPad.applies(at); }};

// Whether one of these operators is anywhere downstream of the node.
bool isFollowedBy(const Node* node, std::initializer_list<std::string_view> operators) {
  bool isFound = false;
  if (node != nullptr)
    downstreamOf({node->output()},
                 [&](const Use& use) { return !(isFound |= use.node->is(operators)); });
  return isFound;
}

// OpenVINO turns an AffineGrid into a MatMul. Only what follows a model's last MatMul or
// convolution stays in float32, so a replacement helps only there.
constexpr ResamplerLimit kRoundsAffineGrid{
    Failure::Doubted,
    "the grid of an AffineGrid on a processor with bfloat16, to which it rounds that unless "
    "INFERENCE_PRECISION_HINT is f32",
    [](const Resampler& node) {
      return affineGrid(node) && !node.inputs[0].stored &&
             isFollowedBy(node.source, {"GridSample"});
    }};
constexpr StepLimit kRoundsAnyGrid{
    Failure::Miscomputed, "any other way to compute that grid, which it rounds too",
    [](const StepInPlan& at) {
      return at.resampler != nullptr && kRoundsAffineGrid.applies(*at.resampler) &&
             (at.step.is<op::MatMul>() ||
              isFollowedBy(at.node.source, {"Conv", "ConvTranspose", "MatMul", "Gemm"}));
    }};

const Misreadings kOpenvinoMisreadings = {
    kIgnoresPolicy,
    kIgnoresAntialias,
    kIgnoresExcludeOutside,
    {"reads nearest Upsample and Resize-10 with the defaults of opset 11",
     [](Resize& resize) {
       if (beforeOpset11(resize) && nearest(resize)) resize.kernel = {};
     }},
    // Unlike the shared version, this also counts for scales known only at run time, because one
    // short axis is enough to cause it.
    {kCopiesSameLength.what, kCopiesSameLength.apply},
};

// What `tools/dev bench steps` prints. tests/benchmarks names the machine.
constexpr Costs kOpenVinoCosts{.step = 313,
                               .gather = {0.526, 0.92, 0},
                               .slice = {0.142, 34.2, 0},
                               .concat = {0.254, 0, 0},
                               .pad = {0.177, 28.2, 0},
                               .swapLastTwo = {2.02, 5.3, 0},
                               .moveAxis = {1.73, 0, 0},
                               .transpose = {1.68, 2.83, 0},
                               .depthToSpace = {2.73, 0, 0},
                               .elementwise = {0.0662, 0.966, 0},
                               .matMul = {0.25, 0, 0.0267},
                               .matMulFromLeft = {0.921, 0, 0.0294},
                               .conv = {2.87, 0, 0.114},
                               .convTranspose = {0, 7.47, 0.0466},
                               .doubling = {1.06, 0.336, 0},
                               .nearest = {0.847, 0.839, 0},
                               .linear = {3.27, 3.08, 0},
                               .cubic = {23.8, 0, 0},
                               .antialias = {0.0275, 2.7, 0},
                               .changeLayout = {0.988, 0, 0},
                               .nearestBeforeConv = {0.71, 3.39, 0},
                               .linearBeforeConv = {0.0929, 30.3, 0},
                               .cubicBeforeConv = {2.32, 80.4, 0}};

}  // namespace

Target backends::openVino() {
  return {.name = "openvino",
          .title = "OpenVINO",
          .summary = "OpenVINO's ONNX frontend and CPU plugin",
          .aliases = {"ov"},
          .versionOf = "OpenVINO",
          .source = "src/frontends/onnx/frontend/src/op/resize.cpp",
          .releases = {{.version = "2026.4.1",
                        .basis = Basis::Run,
                        .limits = kOpenvinoLimits,
                        .misreadings = kOpenvinoMisreadings,
                        .arithmetics = {Arithmetic::Float32},
                        .costs = &kOpenVinoCosts}},
          .stepLimits = {kDoubtsOnlyPad, kCrashesOnZeroStep, kRoundsAnyGrid},
          .resamplerLimits = {kNoMicrosoftGridSample, kNoMisnamedMode, kSamplesOnlyImages,
                              kReadsAbsentRatioAsOne, kRoundsAffineGrid},
          // It computes in bfloat16 on a processor that has that type.
          .modelLimits = {ModelLimit::LowPrecision},
          .preferences = {Preference::ScalesAsWritten, Preference::GatherOnLastAxis},
          .oldestOpset = 1,
          .lowPrecision = ElementType::BFloat16,
          .errors = {.signatures = {"OpenVINO", "OpenVINOExecutionProvider", "OpConversionFailure",
                                    "Exception from src/inference"},
                     .refusals = {"of coordinate transformation mode is not supported"}}};
}

}  // namespace resize_fix
