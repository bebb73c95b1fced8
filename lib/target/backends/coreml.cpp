#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

// The provider treats the last two scales or sizes as height and width, whatever `axes` says.
bool listsOtherAxesLast(const Resize& resize) {
  const Integers axes = resize.spelling.axes.value_or(Integers());
  const size_t rank = resize.rank();
  return !axes.empty() && (axes.size() < 2 || resolveAxis(axes.back(), rank) != rank - 1 ||
                           resolveAxis(axes[axes.size() - 2], rank) != rank - 2);
}

// A size in front of those two is compared with the dimension at its own place in the list.
bool misplacesLeadingAxis(const Resize& resize) {
  const std::vector<size_t> axes = resize.listedAxes();
  for (size_t place = 0; resize.bySizes && place + 2 < axes.size(); ++place) {
    if (!resize.axes[axes[place]].scaleOrSize.equals(resize.axes[place].input)) return true;
  }
  return false;
}

const Limits kBothFormats = {
    {Failure::LeftToCpu, "opsets before 11", beforeOpset11},
    {Failure::LeftToCpu, "ranks other than 3 to 5",
     [](const Resize& resize) { return resize.rank() < 3 || resize.rank() > 5; }},
    {Failure::LeftToCpu, kElementType, typeIsNot<ElementType::Float, ElementType::Float16>},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "antialias", antialiased},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "keep_aspect_ratio_policy", hasPolicy},
    kNearestOnlyAsymmetricFloor,
    kNeedsFoldedParameter,
    {Failure::LeftToCpu, "a change of any axis but the last two",
     [](const Resize& resize) { return changesMoreThanTheLast(resize, 2); }},
    {Failure::Miscomputed, "axes that do not end in height and width", listsOtherAxesLast},
    {Failure::LeftToCpu, "sizes for axes that name a leading axis out of its place",
     misplacesLeadingAxis},
    {Failure::LeftToCpu, "scales on a dynamic height or width",
     [](const Resize& resize) { return !resize.bySizes && !hasStaticImage(resize); }},
};

const Limits kNeuralNetwork = {
    {Failure::LeftToCpu, "any rank but 4 in the NeuralNetwork format", notRank4},
    {Failure::LeftToCpu, "float16 in the NeuralNetwork format",
     [](const Resize& resize) { return resize.type == ElementType::Float16; }},
    {Failure::LeftToCpu, "any coordinates but asymmetric in the NeuralNetwork format",
     coordinatesAreNot<Asymmetric>},
    {Failure::LeftToCpu, "sizes on a dynamic shape in the NeuralNetwork format",
     [](const Resize& resize) { return resize.bySizes && !resize.isStatic(); }},
    {Failure::LeftToCpu, "factors that are not whole in the NeuralNetwork format",
     [](const Resize& resize) { return !hasWholeFactors(resize); }},
};

const Limits kMlProgram = {
    {Failure::LeftToCpu, "scales that neither all enlarge by whole factors nor all divide evenly",
     [](const Resize& resize) {
       return !resize.bySizes && !hasWholeFactors(resize) && !shrinksEvenly(resize);
     }},
    {Failure::LeftToCpu, "linear with these coordinates",
     [](const Resize& resize) {
       const bool longOutputs = !resize.outputLength(resize.rank() - 1).is(1) &&
                                !resize.outputLength(resize.rank() - 2).is(1);
       return linear(resize) && !coordinatesIn(resize, {HalfPixel, AlignCorners}) &&
              !(coordinatesIn(resize, {PytorchHalfPixel}) && longOutputs) &&
              !(coordinatesIn(resize, {Asymmetric}) && resize.bySizes);
     }},
    {Failure::Miscomputed,
     "shrinking linear scales for only some axes, where it takes the output size from other axes",
     [](const Resize& resize) {
       return linear(resize) && !resize.bySizes && shrinksAnyAxis(resize) &&
              resize.listedAxes().size() < resize.rank();
     }},
    // Apple's own converter uses this operator for half-pixel centres. With whole factors, the
    // difference does not show.
    {Failure::Miscomputed,
     "nearest with sizes that are no whole multiples, where it may sample pixel centres",
     [](const Resize& resize) {
       return nearest(resize) && resize.bySizes && !hasWholeFactors(resize);
     }},
};

const StepLimits kStepsInBothFormats = {
    kNoEarlySlice,
    {Failure::LeftToCpu, "a Slice or Reshape of a dynamic shape",
     [](const StepInPlan& at) {
       return at.step.is<op::Slice, op::Reshape>() && !hasStaticInput(at);
     }},
    {Failure::LeftToCpu, "a convolution of a dimension above 16384",
     [](const StepInPlan& at) {
       const auto isLong = [](const Term& length) {
         return length.isConstant() && length.factor > 16384;
       };
       return at.step.is<op::Conv>() && (std::ranges::any_of(at.input.shape, isLong) ||
                                         std::ranges::any_of(at.operand.shape, isLong));
     }},
};

const StepLimits kNeuralNetworkSteps = {
    {Failure::LeftToCpu, "any type but float32 in the NeuralNetwork format",
     [](const StepInPlan& at) { return !typesIn(at, {ElementType::Float}); }},
    {Failure::LeftToCpu, "a Concat of anything but an image's channels",
     [](const StepInPlan& at) {
       return at.step.is<op::Concat>() && (rankOf(at) != 4 || at.step.as<op::Concat>()->axis != 1);
     }},
    kPadsOnlyWithConstant,
    {Failure::LeftToCpu, "a Pad of any axis but the last two",
     [](const StepInPlan& at) {
       const auto* pad = at.step.as<op::Pad>();
       const size_t rank = rankOf(at);
       for (size_t axis = 0; pad != nullptr && axis + 2 < rank; ++axis) {
         if (pad->pads[axis] != 0 || pad->pads[rank + axis] != 0) return true;
       }
       return false;
     }},
    kMultipliesOnlyMatrices,
    kNoConvTranspose,
};

const StepLimits kMlProgramSteps = {
    {Failure::LeftToCpu, "any type but float32 and float16",
     [](const StepInPlan& at) { return !typesIn(at, {ElementType::Float, ElementType::Float16}); }},
    // ONNX Runtime has supported a constant Pad here since April 2026. The version of Core ML does
    // not tell whether the user's ONNX Runtime is that new.
    {Failure::LeftToCpu, "Pad", stepIs<op::Pad>},
    {Failure::LeftToCpu, "a MatMul of a list",
     [](const StepInPlan& at) { return at.step.is<op::MatMul>() && rankOf(at) < 2; }},
    {Failure::LeftToCpu, "a ConvTranspose whose pads differ",
     [](const StepInPlan& at) {
       if (!convolvesTransposed(at)) return false;
       const Integers& pads = at.step.as<op::Conv>()->pads;
       return std::ranges::min(pads) != std::ranges::max(pads);
     }},
    {Failure::LeftToCpu, "DepthToSpace of float16 before Core ML 7",
     [](const StepInPlan& at) {
       return at.step.is<op::DepthToSpace>() && at.step.type == ElementType::Float16;
     }},
};

const StepLimits kBeforeCoreMl6 = {
    {Failure::LeftToCpu, "Gather and Slice of float16 before Core ML 6", [](const StepInPlan& at) {
       return at.step.is<op::Gather, op::Slice>() && at.step.type == ElementType::Float16;
     }}};

Release mlProgram(std::string_view version, const StepLimits& own) {
  return {.version = version,
          .basis = Basis::Source,
          .limits = kBothFormats + kMlProgram,
          .arithmetics = {Arithmetic::Float32ByStep},
          .stepLimits = kMlProgramSteps + own,
          .resamplerLimits = {{Failure::LeftToCpu,
                               "AffineGrid, RoiAlign, and a GridSample unless it is linear and "
                               "4-D, with aligned corners if it reflects",
                               [](const Resampler& node) {
                                 return isOperator(node) &&
                                        (!gridSample(node) || node.mode != Mode::Linear ||
                                         samplesNoImage(node) ||
                                         (reflects(node) && !node.alignCorners));
                               }}}};
}

}  // namespace

Target backends::coreMl() {
  using enum Form;
  return {.name = "coreml",
          .title = "Core ML",
          .summary = "ONNX Runtime's Core ML provider",
          .versionOf = "Core ML: 3 stands for the NeuralNetwork format, and 5 and 6 for ML Program",
          .source =
              "onnxruntime/core/providers/coreml/builders/impl/resize_op_builder.cc, just after "
              "ONNX Runtime 1.24",
          .releases = {{.version = "3",
                        .basis = Basis::Source,
                        .limits = kBothFormats + kNeuralNetwork,
                        .stepLimits = kNeuralNetworkSteps,
                        .resamplerLimits = {kLeavesOperatorsToCpu}},
                       mlProgram("5", kBeforeCoreMl6),
                       mlProgram("6", {})},
          .stepLimits = mobileStepLimits() + kStepsInBothFormats,
          .resamplerLimits = {kLeavesGatherNdToCpu},
          // Core ML has ConvTranspose only in the ML Program format.
          .firstForms = {Slice, Gather, DepthToSpace, WeightedGather, MatMul},
          .errors = {.signatures = {"CoreML", "CoreMLExecutionProvider"}}};
}

}  // namespace resize_fix
