// The limits come from where the toolkit's compiler placed each layer. What the NPU computes
// instead comes from Rockchip's list of operators, because output values can be seen only on a real
// chip.
#include <cmath>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

double factorOf(const Resize& resize, size_t axis) {
  return resize.outputLength(axis).factor / resize.axes[axis].input.factor;
}

bool hasUnevenLengths(const Resize& resize) {
  return std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
    const double input = resize.axes[axis].input.factor;
    const double output = resize.outputLength(axis).factor;
    return std::fmod(std::max(input, output), std::min(input, output)) != 0;
  });
}

bool isColumnAtRank5(const Resize& resize) {
  return resize.rank() == 5 && resize.axes[3].input.is(1) && resize.axes[4].input.is(1);
}

constexpr std::string_view kIntegers = "integer data, which it computes in float16 or int8";

const Limits kRknnLimits = {
    {Failure::Refused, "cubic", cubic},
    {Failure::Refused, "ranks above 4", [](const Resize& resize) { return resize.rank() > 4; }},
    onCoordinates(Failure::Refused, coordinatesAre<TfHalfPixel, Crop>),
    {Failure::Refused, "exclude_outside", excludesOutside},
    kNoNegativeAxes,
    kNeedsConstantTensors,
    kNoComputedEmptyRoi,
    {Failure::Miscomputed, kIntegers, [](const Resize& resize) { return isInteger(resize.type); }},
    {Failure::LeftToCpu, "any rank but 4", notRank4},
    {Failure::LeftToCpu, "half_pixel_symmetric", coordinatesAre<HalfPixelSymmetric>},
    {Failure::LeftToCpu, "a change of batch or channels", changesBatchOrChannels},
    {Failure::LeftToCpu, "align_corners, unless nearest by at most 8",
     [](const Resize& resize) {
       return coordinatesIn(resize, {AlignCorners}) &&
              (linear(resize) || resize.rank() != 4 || factorOf(resize, 2) > 8 ||
               factorOf(resize, 3) > 8);
     }},
    {Failure::LeftToCpu, "linear between dimensions of which neither is a multiple of the other",
     [](const Resize& resize) { return linear(resize) && hasUnevenLengths(resize); }},
    // The list has only whole factors up to 8, and no asymmetric. The compiler also takes larger
    // whole factors, at which asymmetric and half_pixel copy the same inputs.
    {Failure::Miscomputed, "nearest by a factor that is not whole, which Rockchip does not list",
     [](const Resize& resize) {
       return nearest(resize) && !notRank4(resize) && !changesBatchOrChannels(resize) &&
              !hasWholeFactors(resize);
     }},
};

const Misreadings kRknnMisreadings = {
    kIgnoresAntialias,
    {"may sample with output size over input size in place of the scale", useOutputOverInput},
    {"has no nearest_mode, and may sample as asymmetric with floor",
     [](Resize& resize) {
       if (nearest(resize)) resize.kernel = {Mode::Nearest, Asymmetric, Rounding::Floor};
     }},
    {"has no asymmetric linear, and may sample as half_pixel",
     [](Resize& resize) {
       if (linear(resize) && coordinatesIn(resize, {Asymmetric}))
         resize.kernel.coordinates = HalfPixel;
     }},
};

const StepLimits kRknnSteps = {
    {Failure::Refused, "a Pad with a fill before a Conv, which it fails to fuse",
     [](const StepInPlan& at) {
       return at.step.is<op::Pad>() && fills(at) && leadsTo(at.node, {"Conv"});
     }},
    {Failure::Refused, "a Concat of more than 24 parts, which can take minutes to compile",
     [](const StepInPlan& at) { return at.step.is<op::Concat>() && at.step.inputs.size() > 24; }},
    {Failure::Miscomputed, kIntegers, handlesIntegerData},
    {Failure::Refused, kComputesUpToRank4.what,
     [](const StepInPlan& at) {
       const bool builds =
           isColumnAtRank5(at.node) &&
           (at.step.is<op::Gather>() ||
            (at.step.is<op::MatMul>() && (changes(at.node, 3) || changes(at.node, 4))));
       return !builds && kComputesUpToRank4.applies(at);
     }},
    {Failure::Refused,
     "a Reshape at rank 5 whose last two dimensions are 1, on which the compiler hangs",
     [](const StepInPlan& at) { return isColumnAtRank5(at.node) && at.step.is<op::Reshape>(); }},
    {Failure::Refused, "a MatMul on an image that is one pixel high or wide, or is not NCHW",
     [](const StepInPlan& at) {
       const auto isThin = [](const Terms& shape) {
         return shape.size() == 4 && (shape[2].is(1) || shape[3].is(1));
       };
       return at.step.is<op::MatMul>() &&
              (isThin(at.node.inputShape()) || isThin(at.node.outputShape()) ||
               changesBatchOrChannels(at.node));
     }},
    {Failure::LeftToCpu, "a Slice of batch or channels",
     [](const StepInPlan& at) {
       return at.step.is<op::Slice>() && at.step.as<op::Slice>()->axis < 2;
     }},
    // Some Transposes that the compiler adds then run on the CPU. The exact size at which that
    // starts is not known.
    {Failure::LeftToCpu, "a MatMul, or a Concat of Slices, on a tensor with an axis longer than 84",
     [](const StepInPlan& at) {
       const auto isLong = [](const Term& length) { return length.factor > 84; };
       return (at.step.is<op::MatMul>() ||
               (at.step.is<op::Concat>() && at.operand.is<op::Slice>())) &&
              (std::ranges::any_of(at.node.inputShape(), isLong) ||
               std::ranges::any_of(at.node.outputShape(), isLong));
     }},
    {Failure::LeftToCpu, "Pad", stepIs<op::Pad>},
    {Failure::LeftToCpu, "a change of rank, which any tensor but an image needs",
     [](const StepInPlan& at) { return at.step.shape.size() != 4 || at.input.shape.size() != 4; }},
    {Failure::LeftToCpu, "a Slice with strides",
     [](const StepInPlan& at) {
       return at.step.is<op::Slice>() && at.step.as<op::Slice>()->step != 1;
     }},
    {Failure::LeftToCpu, "a convolution with a stride other than 1, 2, 4 or 8",
     [](const StepInPlan& at) {
       const auto* conv = at.step.as<op::Conv>();
       return conv != nullptr &&
              std::ranges::any_of(conv->strides, [](int64_t stride) { return 8 % stride != 0; });
     }},
};

const StepLimits kNoGather = {
    {Failure::LeftToCpu, "Gather", stepIs<op::Gather, op::WeightedMean, op::Lookup>},
    {Failure::LeftToCpu, "Slices that shrink an axis, of which it makes a Gather",
     [](const StepInPlan& at) {
       const auto* concat = at.step.as<op::Concat>();
       return concat != nullptr && !fills(at) &&
              std::ranges::any_of(at.node.changedAxes(), [&](size_t axis) {
                return factorOf(at.node, axis) <= 1 &&
                       at.node.outputLength(axis).equals(at.step.shape[concat->axis]);
              });
     }}};

// The compiler writes these with Transposes, some of which the RK3588 leaves to the CPU.
const StepLimits kFewTransposes = {
    {Failure::LeftToCpu, "a MatMul, unless the first is along the width",
     [](const StepInPlan& at) {
       const auto first = std::ranges::find_if(at.plan.steps, &Step::is<op::MatMul>);
       return at.step.is<op::MatMul>() && first != at.plan.steps.end() &&
              (first->inputs[0] != 0 || first->as<op::MatMul>()->fromLeft);
     }},
    {Failure::LeftToCpu, "a Concat of Slices",
     [](const StepInPlan& at) { return at.step.is<op::Concat>() && at.operand.is<op::Slice>(); }}};

const ErrorPhrases kRknnErrors{
    .signatures = {"RKNN", "rknn_toolkit2"},
    .refusals = {"rknn ... Got invalid dimensions for input"},
    .known = {{"RKNN ... Unkown op target", {Rule::TargetFallsBack}}},
    // The toolkit's own rewrites break a valid node in the ways that other rules describe, and it
    // was seen to crash on a Resize.
    .isRefusal = [](const Symptoms& seen) { return seen.namesResize || seen.isBareCrash; },
    .alsoReportedAs = Rule::TargetFallsBack};

}  // namespace

Target backends::rknn() {
  return {.name = "rknn",
          .title = "Rockchip NPU",
          .summary = "Rockchip's NPUs; models were built with rknn-toolkit2 2.5.0, but not run",
          .aliases = {"rockchip", "rknpu"},
          .versionOf = "the chip: 1106 is the RV1106, which takes the least, and 3588 the RK3588",
          .source = "rknn-toolkit2: the compiler's operator list, 2.3.2",
          .releases = {{.version = "1106",
                        .basis = Basis::Source,
                        .limits = kRknnLimits,
                        .misreadings = kRknnMisreadings,
                        .stepLimits = kNoGather,
                        .modelLimits = {ModelLimit::UnreadInputs}},
                       {.version = "3588",
                        .basis = Basis::Source,
                        .limits = kRknnLimits,
                        .misreadings = kRknnMisreadings,
                        .stepLimits = kFewTransposes}},
          .stepLimits = kRknnSteps,
          .resamplerLimits = {kNoMicrosoftGridSample,
                              {Failure::Refused, "opsets after 19 (add '--opset 19')",
                               [](const Resampler& node) { return node.opset > 19; }},
                              kLeavesOperatorsToCpu,
                              kLeavesGatherNdToCpu},
          .modelLimits = {ModelLimit::DynamicShapes, ModelLimit::LowPrecision},
          .preferences = {Preference::CpuOverRefusal, Preference::DefaultsAsConstants},
          .missingTypes = {ElementType::Double, ElementType::String},
          .tensorLimits = {{Failure::Refused, "opsets after 19 (add '--opset 19')",
                            [](const Resize& resize) { return resize.opset > 19; }}},
          .tolerance = 2e-4,
          .errors = kRknnErrors};
}

}  // namespace resize_fix
