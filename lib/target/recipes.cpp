#include "lib/target/recipes.h"

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

using namespace traits;
using enum Form;

Target guess(Limits limits, StepLimits stepLimits = {},
             std::vector<Preference> preferences = {Preference::QuantizedSteps}) {
  return {.name = "the guess",
          .summary = "",
          .releases = {{.version = "", .basis = Basis::Run, .limits = std::move(limits)}},
          .stepLimits = std::move(stepLimits),
          .preferences = std::move(preferences)};
}

Target quantized(Target target) {
  target.preferences.push_back(Preference::QuantizedSteps);
  return target;
}

Limit no(bool (*applies)(const Resize&)) {
  return {Failure::Refused, "this spelling", applies};
}

StepLimit noStep(bool (*applies)(const StepInPlan&)) {
  return {Failure::Refused, "one of its steps", applies};
}

bool isUnusuallySpelled(const Resize& resize) {
  return !resize.hasRuntimeParameters() &&
         (listsAxes(resize) || hasPolicy(resize) || (resize.isStatic() && !resize.spelling.stored));
}

bool gathers(const StepInPlan& at) {
  if (const auto* length = at.step.as<op::Length>()) return !length->bySlice;
  if (const auto* parameter = at.step.as<op::Parameter>()) return !parameter->bySlice;
  if (const auto* check = at.step.as<op::AssertAtMost>())
    return check->by != op::AssertAtMost::By::Reshape;
  return at.step.is<op::Gather, op::WeightedMean, op::Lookup>();
}

struct Guesses {
  Limits plain{no(isUnusuallySpelled)};
  Target any = guess({});
  Target floats = guess({}, {}, {});
  Target noResize = quantized(backends::noResize());
  Target sizes = guess(plain + Limits{no([](const Resize& resize) { return !resize.bySizes; })});
  Target scales = guess(plain + Limits{no([](const Resize& resize) { return resize.bySizes; })});
  Target asymmetric = guess(plain + Limits{no(coordinatesAreNot<Coordinates::Asymmetric>)});
  Target halfPixel = guess(plain + Limits{no(coordinatesAreNot<Coordinates::HalfPixel>)});
  Target images = guess(
      plain + Limits{no(notRank4), no(changesBatchOrChannels), no(typeIsNot<ElementType::Float>)},
      {kDoubtsPad});
  Target noGather = guess({}, {noStep(gathers)});
  Target noPad = guess({}, {noStep(stepIs<op::Pad>)});
  Target narrowIndices = guess({}, {noStep([](const StepInPlan& at) {
                                 return at.step.is<op::Gather>() && at.operand.is<Constant>() &&
                                        at.operand.type == ElementType::Int64;
                               })});
  Target lastAxis = guess({}, {noStep([](const StepInPlan& at) {
                            const auto* gather = at.step.as<op::Gather>();
                            return gather != nullptr && gather->axis + 1 < at.input.shape.size();
                          })});
  Target rank4 = guess({}, {kComputesUpToRank4});
  Target matrices = guess({}, {kMultipliesOnlyMatrices});
  Target noRound = guess({}, {noStep([](const StepInPlan& at) {
                           const auto* cast = at.step.as<op::Cast>();
                           return cast != nullptr && cast->rounds && !cast->byFloor;
                         })});
};

const Guesses& guesses() {
  static const Guesses kGuesses;
  return kGuesses;
}

}  // namespace

std::span<const Recipe> likelyRecipes() {
  const Guesses& that = guesses();
  static const std::vector<Recipe> kRecipes{{Respell, &that.scales, "a Resize with scales"},
                                            {Respell, &that.sizes, "a Resize with sizes"},
                                            {Respell, &that.asymmetric, "an asymmetric Resize"},
                                            {Respell, &that.halfPixel, "a half_pixel Resize"},
                                            {Fold, &that.any, "a constant"},
                                            {WrapResize, &that.images, "a Resize of a float image"},
                                            {std::nullopt, &that.noResize, "what no-resize writes"},
                                            {Gather, &that.any, "Gather"},
                                            {WeightedGather, &that.any, "Gather, Mul and Add"},
                                            {MatMul, &that.any, "MatMul"}};
  return kRecipes;
}

std::span<const Recipe> otherRecipes() {
  const Guesses& that = guesses();
  static const std::vector<Recipe> kRecipes{
      {SplitAxes, &that.images, "one Resize an axis"},
      {Slice, &that.any, "Slice"},
      {ConvTranspose, &that.any, "a convolution"},
      {ConvTranspose, &that.noPad, "a convolution with no Pad"},
      {DepthToSpace, &that.any, "DepthToSpace"},
      {Gather, &that.narrowIndices, "Gather with int32 indices"},
      {Gather, &that.lastAxis, "Gather on the last axis"},
      {Gather, &that.rank4, "Gather at rank 4"},
      {WeightedGather, &that.narrowIndices, "Gather with int32 indices, Mul and Add"},
      {WeightedGather, &that.lastAxis, "Gather on the last axis, Mul and Add"},
      {WeightedGather, &that.rank4, "Gather, Mul and Add at rank 4"},
      {WeightedGather, &that.noPad, "Gather, Mul and Add with no Pad"},
      {WeightedGather, &that.noRound, "Gather, Mul and Add with no Round"},
      {MatMul, &that.noGather, "MatMul with no Gather", true},
      {MatMul, &that.rank4, "MatMul at rank 4"},
      {MatMul, &that.matrices, "MatMul of two matrices"},
      {MatMul, &that.noPad, "MatMul with no Pad"},
      {SliceConcat, &that.any, "Slice and Concat"},
      {SliceConcat, &that.rank4, "Slice and Concat at rank 4"},
      {ComputedGather, &that.any, "Gather with computed indices"},
      {Gather, &that.floats, "Gather on floats"},
      {WeightedGather, &that.floats, "Gather, Mul and Add on floats"},
      {MatMul, &that.floats, "MatMul on floats"},
      {SliceConcat, &that.floats, "Slice and Concat on floats"}};
  return kRecipes;
}

}  // namespace resize_fix
