#pragma once

#include <initializer_list>

#include "lib/target/resampler_traits.h"
#include "lib/target/target.h"

// The predicates and limits that backend descriptions are built from.
namespace resize_fix::traits {

using Limits = std::vector<Limit>;
using Misreadings = std::vector<Misreading>;

inline bool nearest(const Resize& resize) {
  return resize.kernel.mode == Mode::Nearest;
}
inline bool linear(const Resize& resize) {
  return resize.kernel.mode == Mode::Linear;
}
inline bool cubic(const Resize& resize) {
  return resize.kernel.mode == Mode::Cubic;
}
inline bool antialiased(const Resize& resize) {
  return resize.kernel.antialias;
}
inline bool excludesOutside(const Resize& resize) {
  return resize.kernel.excludeOutside;
}
inline bool crops(const Resize& resize) {
  return resize.kernel.coordinates == Coordinates::Crop;
}
inline bool upsample(const Resize& resize) {
  return resize.isUpsample;
}
inline bool resize10(const Resize& resize) {
  return !resize.isUpsample && resize.opset < 11;
}
inline bool listsAxes(const Resize& resize) {
  return resize.spelling.axes.has_value();
}
inline bool always(const Resize& /*resize*/) {
  return true;
}

bool coordinatesIn(const Resize& resize, std::initializer_list<Coordinates> values);
bool roundingIn(const Resize& resize, std::initializer_list<Rounding> values);
// Also returns true if the type is unknown.
bool typeIn(const Resize& resize, std::initializer_list<ElementType> types);
// The same tests as functions that a Limit can name.
template <Coordinates... values>
bool coordinatesAre(const Resize& resize) {
  return coordinatesIn(resize, {values...});
}
template <Coordinates... values>
bool coordinatesAreNot(const Resize& resize) {
  return !coordinatesIn(resize, {values...});
}
template <ElementType... types>
bool typeIsNot(const Resize& resize) {
  return !typeIn(resize, {types...});
}
// Whether the axis changes. Dynamic batch and channel axes are assumed not to change.
bool changes(const Resize& resize, size_t axis);
// For a dynamic dimension, both of these may be true.
bool shrinks(const Resize& resize, size_t axis);
bool enlarges(const Resize& resize, size_t axis);
bool shrinksAnyAxis(const Resize& resize);
bool changesBatchOrChannels(const Resize& resize);
// A stricter test, for backends that are silently wrong if these axes change: axis 1 counts as
// changed if its scale or size is known only at run time.
bool mayChangeBatchOrChannels(const Resize& resize);
bool changesMoreThanTheLast(const Resize& resize, size_t axes);
// Rank 4, with only axes 1 and 2 changed, or only 2 and 3.
bool isImageInEitherLayout(const Resize& resize);
// Whether size x scale is whole on every axis, for every size that the axis can have.
bool hasWholeProducts(const Resize& resize);
// Whether each axis is enlarged by a whole factor, or kept.
bool hasWholeFactors(const Resize& resize);
// Whether height and width both shrink, each by a whole factor that divides its static dimension.
bool shrinksEvenly(const Resize& resize);
// Whether an axis that changes has, or may have, one output.
bool mayHaveOneOutput(const Resize& resize);
bool hasStaticImage(const Resize& resize);
// Whether the scales or sizes are known only at run time, so that no constant folding can find
// them.
bool isDecidedAtRunTime(const Resize& resize);
// Whether ONNX Runtime cannot fold the scales or sizes. It does not fold a Shape if any dimension
// is dynamic.
bool isNotFoldedByOnnxRuntime(const Resize& resize);
// Whether `matches` holds for an operator that the scales or sizes are computed with.
bool isComputedWith(const Resize& resize, bool (*matches)(const Node&));
bool hasNegativeAxes(const Resize& resize);
// A Constant with value_ints or the like, and not with a tensor, goes into the scales or sizes.
bool readsConstantWithoutTensor(const Resize& resize);
inline bool hasPolicy(const Resize& resize) {
  return resize.policy != Policy::Stretch;
}
inline bool notRank4(const Resize& resize) {
  return resize.rank() != 4;
}
inline bool beforeOpset11(const Resize& resize) {
  return resize.opset < 11;
}
// Whether one of these operators is among the nearest that the node's data comes from, or goes to.
// Optimizers carry a layout through many operators, so those in between do not matter.
bool comesAfter(const Resize& resize, std::initializer_list<std::string_view> operators);
bool leadsTo(const Resize& resize, std::initializer_list<std::string_view> operators);
// Whether some output lies outside the input, or may.
bool extrapolates(const Resize& resize);

constexpr std::string_view kElementType = "this element type";

// The limit on the values of coordinate_transformation_mode for which `applies` is true.
constexpr Limit onCoordinates(Failure failure, bool (*applies)(const Resize&)) {
  return {
      failure, "this coordinate_transformation_mode", applies,
      [](const Resize& resize) -> std::string_view { return spell(resize.kernel.coordinates); }};
}

// What a crop should compute. The text is empty for a node that is not a crop.
std::string describeCrop(const Resize& resize);
// The limit for crops of which we know only that the result is wrong.
constexpr Limit wrongCrop(std::string_view what, bool (*applies)(const Resize&)) {
  return {Failure::Miscomputed, what, applies, nullptr, describeCrop};
}

constexpr Limit kNeedsModeWritten{
    Failure::Refused, "a node whose mode is not written out",
    [](const Resize& resize) { return !resize.spelling.modeWritten; }};
constexpr Limit kNoNegativeAxes{Failure::Refused, "negative axes", hasNegativeAxes};
constexpr Limit kNeedsFoldedParameter{
    Failure::LeftToCpu,
    "scales or sizes that are not constant, or are computed from a dynamic shape",
    isNotFoldedByOnnxRuntime};
constexpr Limit kNeedsConstantTensors{
    Failure::Refused, "a Constant with value_ints or value_floats", readsConstantWithoutTensor};
constexpr Limit kNoComputedEmptyRoi{
    Failure::Refused, "an empty roi that is the output of an operator",
    [](const Resize& resize) { return resize.spelling.computedEmptyRoi; }};
constexpr Limit kFillsOnlyWithZero{
    Failure::LeftToCpu, "an extrapolation_value other than 0",
    [](const Resize& resize) { return resize.kernel.extrapolation != 0; }};

constexpr Limit kTruncatesIntegers{
    Failure::Miscomputed,
    "linear on integers, whose fractions it cuts off instead of rounding them",
    [](const Resize& resize) {
      return linear(resize) && !antialiased(resize) && isInteger(resize.type);
    }};

constexpr Limit kWrongForIntegerBlends{
    Failure::Miscomputed, "linear and cubic on integers",
    [](const Resize& resize) { return !nearest(resize) && isInteger(resize.type); }};

constexpr Limit kCubicOnIntegersOverflows{
    Failure::Miscomputed, "cubic on integers, whose overshoot it does not clip",
    [](const Resize& resize) { return cubic(resize) && isInteger(resize.type); }};

constexpr Limit kShrinkingCubicBetweenTransposes{
    Failure::Refused,
    "shrinking cubic between two Transposes or quantized Convs, which ONNX Runtime's optimizer "
    "turns into NHWC",
    [](const Resize& resize) {
      // A fixed size may be smaller than a dimension that could not be inferred.
      const auto mayShrink = [&](size_t axis) {
        return !resize.keeps(axis) && resize.roughScale(axis).value_or(0) < 1;
      };
      return cubic(resize) && resize.betweenTransposes && !antialiased(resize) &&
             (mayShrink(2) || mayShrink(3));
    }};

constexpr Limit kCopiedCubicBetweenTransposes{
    Failure::Miscomputed,
    "cubic between two Transposes with a scale that changes no dimension, which ONNX Runtime's "
    "optimizer turns into a copy",
    [](const Resize& resize) {
      const auto isCopied = [&](size_t axis) {
        return changes(resize, axis) && resize.outputLength(axis).equals(resize.axes[axis].input);
      };
      return cubic(resize) && resize.betweenTransposes && (isCopied(2) || isCopied(3));
    }};

constexpr Limit kNearestOnlyAsymmetricFloor{
    Failure::LeftToCpu, "nearest that is not asymmetric with floor", [](const Resize& resize) {
      return nearest(resize) && !(coordinatesIn(resize, {Coordinates::Asymmetric}) &&
                                  roundingIn(resize, {Rounding::Floor}));
    }};

// Predicates and limits for the operations in a replacement.
using StepLimits = std::vector<StepLimit>;
template <typename... Ops>
bool stepIs(const StepInPlan& at) {
  return at.step.is<Ops...>();
}
inline bool convolvesNoImage(const StepInPlan& at) {
  return at.step.is<op::Conv>() && at.input.shape.size() != 4;
}
inline bool readsShape(const StepInPlan& at) {
  return at.step.is<op::Length, op::Parameter, op::Range>();
}

inline size_t rankOf(const StepInPlan& at) {
  return std::max(at.input.shape.size(), at.step.shape.size());
}
inline bool hasStaticInput(const StepInPlan& at) {
  return std::ranges::all_of(at.input.shape, &Term::isConstant);
}
inline bool convolvesTransposed(const StepInPlan& at) {
  return at.step.is<op::Conv>() && at.step.as<op::Conv>()->transposed;
}

// A Pad with a value, or the Concat that stands for one.
inline bool fills(const StepInPlan& at) {
  const auto* pad = at.step.as<op::Pad>();
  return pad != nullptr ? pad->fill.has_value()
                        : at.step.is<op::Concat>() && at.operand.is<Constant>();
}
// Whether the operation reads or writes the node's data in its original type, and that type is an
// integer or bool.
inline bool handlesIntegerData(const StepInPlan& at) {
  const ElementType type = at.node.type;
  return (isInteger(type) || type == ElementType::Bool) && !at.step.is<op::Input>() &&
         !readsShape(at) && (at.input.type == type || at.step.type == type);
}
// Whether the operation reads and writes only these types.
bool typesIn(const StepInPlan& at, std::initializer_list<ElementType> types);

// What the providers for phones and browsers all leave to the CPU.
StepLimits mobileStepLimits();

constexpr StepLimit kMultipliesOnlyMatrices{
    Failure::LeftToCpu, "a MatMul that is not a matrix times a constant one",
    [](const StepInPlan& at) {
      const auto* product = at.step.as<op::MatMul>();
      return product != nullptr && (product->fromLeft || rankOf(at) != 2);
    }};
constexpr StepLimit kPadsOnlyWithConstant{
    Failure::LeftToCpu, "a Pad that repeats the edge, and any before opset 11",
    [](const StepInPlan& at) {
      return at.step.is<op::Pad>() && (!at.step.as<op::Pad>()->fill || at.opset < 11);
    }};
constexpr StepLimit kNoEarlySlice{
    Failure::LeftToCpu, "Slice before opset 10",
    [](const StepInPlan& at) { return at.step.is<op::Slice>() && at.opset < 10; }};
constexpr StepLimit kNoConvTranspose{Failure::LeftToCpu, "ConvTranspose", convolvesTransposed};

constexpr StepLimit kConvolvesOnlyImages{Failure::Miscomputed, "a convolution at any rank but 4",
                                         convolvesNoImage};
constexpr StepLimit kNoShapeArithmetic{Failure::Refused, "arithmetic on shapes", readsShape};

inline bool assertsBy(const StepInPlan& at, op::AssertAtMost::By by) {
  return at.step.is<op::AssertAtMost>() && at.step.as<op::AssertAtMost>()->by == by;
}
constexpr StepLimit kCrashesOnZeroStep{
    Failure::Refused, "a Range with a step of 0, on which it crashes",
    [](const StepInPlan& at) { return assertsBy(at, op::AssertAtMost::By::ZeroStep); }};

constexpr StepLimit kNoNonZero{
    Failure::Refused, "NonZero, which stands for Range before opset 11", [](const StepInPlan& at) {
      return at.step.is<op::Range>() && at.step.as<op::Range>()->usesNonZero;
    }};

constexpr StepLimit kComputesUpToRank4{
    Failure::Refused, "other operators above rank 4", [](const StepInPlan& at) {
      return at.input.shape.size() > 4 && at.plan.onlyResize() == nullptr &&
             !at.step.is<op::Input, op::Reshape, op::Transpose, op::Cast>();
    }};
constexpr StepLimit kDoubtsPad{
    Failure::Doubted, "a Pad, or a Resize or convolution that needs one", [](const StepInPlan& at) {
      return at.step.is<op::Pad>() || (at.step.is<Resize, op::Conv>() && at.plan.has<op::Pad>());
    }};
constexpr StepLimit kRepeatsOneEdgeAtMost{
    Failure::Refused, "a Pad that may repeat more edges than the axis is long",
    [](const StepInPlan& at) {
      const auto* pad = at.step.as<op::Pad>();
      return pad != nullptr && !pad->fill && std::ranges::max(pad->pads) > 1;
    }};

// Replaces the scales by the output sizes that they give.
void useOutputOverInput(Resize& resize);

// These are not inline: on Windows, a backend's table would then copy them before they are set.
const Misreading kUsesOutputOverInput{
    "samples with output size over input size in place of the scale", useOutputOverInput};
const Misreading kReadsResize10AsOpset11{"reads Resize-10 with the defaults of opset 11",
                                         [](Resize& resize) {
                                           if (resize10(resize))
                                             resize.kernel = {.mode = resize.kernel.mode};
                                         }};
const Misreading kIgnoresAntialias{"ignores antialias",
                                   [](Resize& resize) { resize.kernel.antialias = false; }};
const Misreading kIgnoresExcludeOutside{
    "ignores exclude_outside", [](Resize& resize) { resize.kernel.excludeOutside = false; }};
const Misreading kIgnoresCubicCoefficient{
    "ignores cubic_coeff_a", [](Resize& resize) { resize.kernel.cubicA = Kernel().cubicA; }};
const Misreading kIgnoresPolicy{"ignores keep_aspect_ratio_policy",
                                [](Resize& resize) { resize.policy = Policy::Stretch; }};
const Misreading kReadsSymmetricAsAsymmetric{
    "reads half_pixel_symmetric as asymmetric", [](Resize& resize) {
      if (resize.kernel.coordinates == Coordinates::HalfPixelSymmetric)
        resize.kernel.coordinates = Coordinates::Asymmetric;
    }};
const Misreading kReadsPytorchAsHalfPixel{
    "reads pytorch_half_pixel as half_pixel for an output of size 1",
    [](Resize& resize) {
      if (resize.kernel.coordinates == Coordinates::PytorchHalfPixel)
        resize.kernel.coordinates = Coordinates::HalfPixel;
    },
    true};

const Misreading kCopiesSameLength{
    "copies an axis whose output has its input's size",
    [](Resize& resize) {
      for (size_t axis = 0; axis < resize.rank() && !resize.bySizes; ++axis) {
        if (resize.outputLength(axis).equals(resize.axes[axis].input))
          resize.axes[axis].scaleOrSize = Term::of(1);
      }
    },
    true};

// For code that a compiler or a GPU may reorder.
inline std::vector<Arithmetic> anyFloat32() {
  using enum Arithmetic::Formula;
  return {Float32, Float32ByStep, Float32Fused, Float32ByInverse};
}

// Changes a node with known dimensions into the node that ONNX Runtime computes instead.
void takeOnnxRuntimeShortcuts(Resize& resize);
// ONNX Runtime's CPU provider, which other targets run on too. `version` is as in Release.
Release onnxRuntimeCpu(std::string_view version, Basis basis);
bool hasTypeThatCpuLacks(const Resize& resize);
// Whether ONNX Runtime writes this crop's extrapolation_value in the wrong places, in a way that no
// table describes.
bool misplacesFill(const Resize& resize);
// Whether the node is linear or cubic along axes that no release of ONNX Runtime supports.
bool interpolatesUnusualAxes(const Resize& resize);

// The limits of ONNX Runtime's QNN provider, which apply to every QNN backend.
Limits qnnProviderLimits();

}  // namespace resize_fix::traits
