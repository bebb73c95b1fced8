#include "lib/resize/compare.h"
#include "lib/resize/sample.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

// As in 800 / min(height, width), which it turns upside down when it works out the output's shape.
bool dividesByReduction(const Resize& resize) {
  constexpr int kLongestSearch = 256;
  // With whether each is part of a divisor.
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

// For align_corners alone, it multiplies by the step between outputs.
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
                  [](const Resize& resize) {
                    return coordinatesIn(resize,
                                         {Coordinates::HalfPixelSymmetric, Coordinates::Crop});
                  }),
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
       return cubic(resize) && resize.rank() >= 4 && mayChangeBatchOrChannels(resize);
     }},
};

// It is wrong where one Pad follows another in front of a convolution. With Gathers in place of
// ours, a convolution is safe, and often its fastest plan.
constexpr StepLimit kDoubtsOnlyPad{
    Failure::Doubted, "a Pad, or a Resize that needs one",
    [](const StepInPlan& at) { return !at.step.is<op::Conv>() && kDoubtsPad.applies(at); }};

const Misreadings kOpenvinoMisreadings = {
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
          .releases = {{.version = "2026.4.1",
                        .basis = Basis::Run,
                        .limits = kOpenvinoLimits,
                        .misreadings = kOpenvinoMisreadings,
                        .arithmetics = {Arithmetic::Float32},
                        .costs = &measured::kOpenVino}},
          .stepLimits = {kDoubtsOnlyPad},
          .preferences = {Preference::ScalesAsWritten}};
}

}  // namespace resize_fix
