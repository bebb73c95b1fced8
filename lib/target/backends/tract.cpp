#include <algorithm>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

const Limits kTractLimits = {
    kWrongForIntegerBlends,
    {Failure::Refused, "Upsample", upsample},
    {Failure::Refused, "scales or sizes that are not constant", isDecidedAtRunTime},
    {Failure::Refused, "sizes with axes that leave out some axis of a dynamic shape",
     [](const Resize& resize) {
       return resize.bySizes && !resize.isStatic() && resize.listedAxes().size() < resize.rank();
     }},
    wrongCrop(
        "align_corners or a crop where input size x scale is not whole, which it does not round",
        [](const Resize& resize) {
          return coordinatesIn(resize, {AlignCorners, Crop}) && !hasWholeProducts(resize);
        }),
    {Failure::Miscomputed, "pytorch_half_pixel with an output of size 1, which it samples at -0.5",
     [](const Resize& resize) {
       return coordinatesIn(resize, {PytorchHalfPixel}) && (cubic(resize) || antialiased(resize)) &&
              mayHaveOneOutput(resize);
     }},
    {Failure::Refused,
     "a scale that is not whole, or a keep_aspect_ratio_policy, on a dynamic dimension",
     [](const Resize& resize) {
       return std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
         const Axis& each = resize.axes[axis];
         return !each.input.isConstant() && each.scaleOrSize.isConstant() &&
                (resize.bySizes ? hasPolicy(resize) : !resize.hasWholeFactor(axis));
       });
     }},
};

const Misreading kRoundsResize10{"rounds Resize-10 to the nearest input", [](Resize& resize) {
                                   if (resize10(resize))
                                     resize.kernel.rounding = Rounding::PreferFloor;
                                 }};

// What `tools/dev bench steps` prints. tests/benchmarks names the machine.
constexpr Costs kTractCosts{.step = 1384,
                            .gather = {0.216, 0.622, 0},
                            .slice = {1.63, 0, 0},
                            .concat = {0.476, 0, 0},
                            .pad = {6.57, 11.3, 0},
                            .swapLastTwo = {8.27, 0, 0},
                            .moveAxis = {8.5, 0, 0},
                            .transpose = {5.37, 30, 0},
                            .depthToSpace = {6.85, 0, 0},
                            .elementwise = {3.39, 18.9, 0},
                            .matMul = {1.87, 0, 0.102},
                            .matMulFromLeft = {2.76, 0, 0.0988},
                            .conv = {3.44, 0, 0.994},
                            .convTranspose = {0.531, 0, 2.91},
                            .doubling = {0.247, 0.984, 0},
                            .nearest = {12.8, 16.8, 0},
                            .linear = {13.1, 4.02, 0},
                            .cubic = {32.1, 12.2, 0},
                            .antialias = {3.7, 35.6, 0},
                            .changeLayout = {0.693, 0, 0},
                            .nearestBeforeConv = {2.72, 0, 0},
                            .linearBeforeConv = {18.5, 0, 0},
                            .cubicBeforeConv = {18.4, 7.11, 0}};

// `tools/dev bench faster` shows no gain in whole models from plans that take a third of a lone
// linear Resize's time.
const Costs kCostsInModels = [] {
  Costs costs = kTractCosts;
  for (Rate* rate : {&costs.linear, &costs.linearBeforeConv})
    *rate = {rate->element / 3, rate->run / 3, 0};
  return costs;
}();

}  // namespace

Target backends::tract() {
  return {
      .name = "tract",
      .title = "tract",
      .summary = "Sonos's tract",
      .versionOf = "tract",
      .source = "onnx/src/ops/resize.rs, onnx-opl/src/resize.rs, core/src/ops/nn/resize.rs",
      .releases = {{.version = "0.23.9",
                    .basis = Basis::Run,
                    .limits = kTractLimits,
                    .misreadings = {kRoundsResize10},
                    .arithmetics = {Arithmetic::Float32Throughout},
                    .costs = &kCostsInModels}},
      .stepLimits = {{Failure::Refused, "rounding a double",
                      [](const StepInPlan& at) {
                        return at.step.is<op::Cast>() && at.step.as<op::Cast>()->rounds &&
                               at.input.type == ElementType::Double;
                      }},
                     kNoNonZero,
                     {Failure::Refused,
                      "a Range of no symbolic dimension, once another tool has declared its shape",
                      [](const StepInPlan& at) {
                        return at.step.is<op::AssertAtMost>() &&
                               !assertsBy(at, op::AssertAtMost::By::Gather);
                      }},
                     {Failure::Refused,
                      "a MatMul in bands, for each of which it repeats the operators before it",
                      [](const StepInPlan& at) {
                        return at.step.is<op::MatMul>() && at.input.is<op::Slice>();
                      }},
                     {Failure::Refused, "a Slice of a dynamic dimension",
                      [](const StepInPlan& at) {
                        return at.step.is<op::Slice>() &&
                               !at.input.shape[at.step.as<op::Slice>()->axis].isConstant();
                      }}},
      .resamplerLimits = {kNoMicrosoftGridSample, kNoMisnamedMode, kNoAffineGrid, kNoRoiAlign,
                          kWrongForCubicAtBorder},
      .modelLimits = {ModelLimit::JoinsThatMayNotFit},
      .errors = {.signatures = {"tract", "TractError", "ToTypedTranslator"}}};
}

}  // namespace resize_fix
