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
    wrongCrop("align_corners or a crop where length x scale is not whole, which it does not round",
              [](const Resize& resize) {
                return coordinatesIn(resize, {AlignCorners, Crop}) && !hasWholeProducts(resize);
              }),
    {Failure::Miscomputed,
     "pytorch_half_pixel with an output of length 1, which it samples at -0.5",
     [](const Resize& resize) {
       return coordinatesIn(resize, {PytorchHalfPixel}) && (cubic(resize) || antialiased(resize)) &&
              mayHaveOneOutput(resize);
     }},
    {Failure::Refused,
     "a scale that is not whole, or a keep_aspect_ratio_policy, on a dynamic length",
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

// `tools/dev bench faster` shows no gain in whole models from plans that take a third of a lone
// linear Resize's time.
const Costs kCostsInModels = [] {
  Costs costs = measured::kTract;
  for (Rate* rate : {&costs.linear, &costs.linearBeforeConv})
    *rate = {rate->element / 3, rate->run / 3, 0};
  return costs;
}();

}  // namespace

Target backends::tract() {
  return {.name = "tract",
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
                          "a MatMul in bands, for each of which it repeats the operators before it",
                          [](const StepInPlan& at) {
                            return at.step.is<op::MatMul>() && at.input.is<op::Slice>();
                          }},
                         {Failure::Refused, "a Slice of a dynamic length",
                          [](const StepInPlan& at) {
                            return at.step.is<op::Slice>() &&
                                   !at.input.shape[at.step.as<op::Slice>()->axis].isConstant();
                          }}},
          .modelLimits = {ModelLimit::JoinsThatMayNotFit}};
}

}  // namespace resize_fix
