#include <algorithm>
#include <cmath>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

bool nearestResize(const Resize& resize) {
  return nearest(resize) && !upsample(resize);
}

// The backend receives a Resize-10 with the default rounding of opset 11.
bool rounds(const Resize& resize, std::initializer_list<Rounding> values) {
  Resize seen = resize;
  kReadsResize10AsOpset11.apply(seen);
  return roundingIn(seen, values);
}

bool isFloorAtRank4(const Resize& resize) {
  return rounds(resize, {Rounding::Floor}) && resize.rank() == 4 &&
         !coordinatesIn(resize, {PytorchHalfPixel});
}

bool isAlignedPreferCeil(const Resize& resize) {
  return rounds(resize, {Rounding::PreferCeil}) && coordinatesIn(resize, {AlignCorners});
}

bool has16Bits(const Resize& resize) {
  return resize.quantized == ElementType::UInt16 || resize.quantized == ElementType::Int16;
}

// The NPU has special kernels for an image whose height and width both grow by 2, 4 or 8.
bool spoilsLastColumns(const Resize& resize) {
  if (!linear(resize) || !coordinatesIn(resize, {Asymmetric}) || resize.rank() != 4) return false;
  const auto factorOf = [&](size_t axis) {
    return resize.outputLength(axis).factor / resize.axes[axis].input.factor;
  };
  const double factor = factorOf(3);
  if (factorOf(2) != factor || (factor != 2 && factor != 4 && factor != 8)) return false;
  const int64_t width = resize.axes[3].input.integer();
  if (resize.quantized)
    return has16Bits(resize) && (factor == 8 ? width % 2 == 1 : factor == 2 && width % 128 == 1);
  return (width - 1) * toInteger(factor) % 32 == 0;
}

constexpr std::string_view kRounding = "this nearest_mode, with these coordinates and at this rank";

const Limits kRank = {
    {Failure::LeftToCpu, "ranks above 5", [](const Resize& resize) { return resize.rank() > 5; }}};
const Limits kNoCubic = {{Failure::LeftToCpu, "cubic", cubic}};
const Limits kNoUpsample = {{Failure::LeftToCpu, "Upsample", upsample}};

const Limits kNearest118 = {{Failure::LeftToCpu, kRounding, [](const Resize& resize) {
                               return nearestResize(resize) && !isFloorAtRank4(resize) &&
                                      !rounds(resize, {Rounding::PreferFloor});
                             }}};
const Limits kNearest119 = {{Failure::LeftToCpu, kRounding, [](const Resize& resize) {
                               return nearestResize(resize) && !isFloorAtRank4(resize) &&
                                      !isAlignedPreferCeil(resize);
                             }}};
const Limits kNearest123 = {
    {Failure::LeftToCpu, kRounding, [](const Resize& resize) {
       return nearestResize(resize) &&
              !(rounds(resize, {Rounding::Floor, Rounding::PreferCeil}) &&
                (resize.rank() == 4 || coordinatesIn(resize, {AlignCorners})));
     }}};
const Limits kNearest124 = {{Failure::LeftToCpu, kRounding, [](const Resize& resize) {
                               if (!nearestResize(resize)) return false;
                               if (resize.rank() == 4)
                                 return !resize10(resize) && coordinatesIn(resize, {Asymmetric}) &&
                                        rounds(resize, {Rounding::Ceil, Rounding::PreferFloor});
                               return !(rounds(resize, {Rounding::Floor}) &&
                                        !coordinatesIn(resize, {PytorchHalfPixel})) &&
                                      !isAlignedPreferCeil(resize);
                             }}};

// Seen when running 2.7.0.
const Limits kPluginQuirks = {
    // The plugin gets its shapes from a newer onnx's inference, in which 20 x 0.7f is 13.
    {Failure::Miscomputed, "a scale that gives a whole size only in float32, which it rounds down",
     [](const Resize& resize) {
       return !resize.bySizes && std::ranges::any_of(resize.axes, [](const Axis& axis) {
         const double length = axis.input.factor;
         const double scale = axis.scaleOrSize.factor;
         return axis.input.isConstant() && axis.scaleOrSize.isConstant() &&
                std::floor(length * scale) < scaledLength(length, scale);
       });
     }},
    {Failure::Refused, "nearest Upsample, except at rank 4",
     [](const Resize& resize) {
       return upsample(resize) && nearest(resize) && resize.rank() != 4;
     }},
    {Failure::LeftToCpu, "align_corners with floor, except at rank 4",
     [](const Resize& resize) {
       return nearestResize(resize) && resize.rank() != 4 &&
              coordinatesIn(resize, {AlignCorners}) && rounds(resize, {Rounding::Floor});
     }},
    {Failure::Miscomputed, "linear on floats at rank 5",
     [](const Resize& resize) {
       return linear(resize) && resize.rank() == 5 && !resize.quantized;
     }},
    {Failure::Miscomputed, "asymmetric linear on floats that are one pixel wide",
     [](const Resize& resize) {
       return linear(resize) && resize.rank() == 4 && !resize.quantized &&
              coordinatesIn(resize, {Asymmetric}) && resize.axes[3].input.is(1) &&
              changes(resize, 2) && changes(resize, 3);
     }},
    {Failure::Miscomputed, "the last columns of asymmetric linear by 2, 4 or 8 at this width",
     spoilsLastColumns},
    {Failure::Refused, "some 16-bit linear nodes with one channel at rank 5",
     [](const Resize& resize) {
       return linear(resize) && has16Bits(resize) && resize.rank() == 5 &&
              resize.axes[1].input.is(1);
     }},
    {Failure::Miscomputed,
     "16-bit cubic that scales both height and width by 2 or 4, unless by the same factor without "
     "align_corners",
     [](const Resize& resize) {
       if (!cubic(resize) || !has16Bits(resize) || resize.rank() != 4) return false;
       const auto factorOf = [&](size_t axis) {
         return resize.outputLength(axis).factor / resize.axes[axis].input.factor;
       };
       const auto isSpoiled = [&](size_t axis) {
         return factorOf(axis) == 2 || factorOf(axis) == 4;
       };
       return isSpoiled(2) && isSpoiled(3) &&
              (factorOf(2) != factorOf(3) || coordinatesIn(resize, {AlignCorners}));
     }},
};

const Limits kPluginCubic = {
    {Failure::LeftToCpu, "cubic at rank 5",
     [](const Resize& resize) { return cubic(resize) && resize.rank() == 5; }},
    {Failure::LeftToCpu, "cubic with scales that are not output size over input size",
     [](const Resize& resize) {
       if (!cubic(resize) || resize.bySizes) return false;
       if (listsAxes(resize) && resize.spelling.axes != Integers{0, 1, 2} &&
           resize.spelling.axes != Integers{0, 1, 2, 3})
         return true;
       for (size_t axis = 0; axis < resize.rank(); ++axis) {
         const auto span = resize.span(axis);
         if (span &&
             std::abs(span->scale.value() - Ratio{span->output, span->input}.value()) > 1e-5)
           return true;
       }
       return false;
     }},
};

// ResizeNearestNeighbor has two flags, align corners and half-pixel centres, and no rounding.
void readAsNearestNeighbor(Resize& resize) {
  Kernel& kernel = resize.kernel;
  if (coordinatesIn(resize, {PytorchHalfPixel})) kernel.coordinates = Asymmetric;
  kernel.rounding = coordinatesIn(resize, {Asymmetric}) ? Rounding::Floor : Rounding::PreferCeil;
}

constexpr std::string_view kIgnoresRounding = "ignores nearest_mode";
const Misreadings kEveryQnnHtpRelease = {
    kReadsResize10AsOpset11,
    kUsesOutputOverInput,
    kIgnoresExcludeOutside,
    {"reads nearest Upsample as half_pixel, except at rank 4",
     [](Resize& resize) {
       if (upsample(resize) && nearest(resize) && resize.rank() != 4) resize.kernel = {};
     }},
};
const Misreadings kFloorToNearestNeighbor = {{kIgnoresRounding, [](Resize& resize) {
                                                if (nearest(resize) && isFloorAtRank4(resize))
                                                  readAsNearestNeighbor(resize);
                                              }}};
const Misreadings kAllToNearestNeighbor = {{kIgnoresRounding, [](Resize& resize) {
                                              if (nearest(resize) && resize.rank() == 4)
                                                readAsNearestNeighbor(resize);
                                            }}};
const Misreadings kPlugin = {
    {kIgnoresRounding,
     [](Resize& resize) {
       if (nearest(resize)) readAsNearestNeighbor(resize);
     }},
    {"reads pytorch_half_pixel as half_pixel for an output of size 1",
     [](Resize& resize) {
       if (coordinatesIn(resize, {PytorchHalfPixel}) && (cubic(resize) || !resize.quantized))
         resize.kernel.coordinates = HalfPixel;
     }},
};

// The bytes per element that a Gather moves as quantized data, or 0 for any other operation. A
// float plan with one Gather counts too, since the provider fuses that Gather with the DQ and the
// Q.
double bytesOfQuantizedGather(const StepInPlan& at) {
  if (!at.step.is<op::Gather>()) return 0;
  if (at.plan.quantization) return at.plan.quantization->has8Bits() ? 1 : 2;
  const bool isFused = at.node.quantized && nearest(at.node) && at.node.changedAxes().size() == 1;
  return !isFused ? 0 : has16Bits(at.node) ? 2 : 1;
}

bool spoilsQuantizedGather(const StepInPlan& at) {
  double bytesEach = bytesOfQuantizedGather(at);
  if (bytesEach == 0) return false;
  const auto* gather = at.step.as<op::Gather>();
  for (size_t axis = gather->axis + 1; axis < at.step.shape.size(); ++axis)
    bytesEach *= at.step.shape[axis].factor;
  return at.step.shape[gather->axis].factor >= 32 &&
         (bytesEach == 8 || bytesEach == 16 || bytesEach == 32);
}

// The NPU's 8-bit MatMul has one quantization step more error than exact arithmetic. That stays
// within the tolerance only if each output has at most two weights, both positive.
bool multipliesManyTapsIn8Bits(const StepInPlan& at) {
  const auto hasManyTaps = [](const Step& step) {
    const auto* matrix = step.as<Constant>();
    return matrix != nullptr && matrix->shape.size() == 2 &&
           (std::ranges::min(matrix->values) < 0 ||
            std::ssize(matrix->values) - std::ranges::count(matrix->values, 0.0) >
                2 * matrix->shape[1]);
  };
  return at.step.is<op::MatMul>() && at.plan.quantization && at.plan.quantization->has8Bits() &&
         std::ranges::any_of(at.plan.steps, hasManyTaps);
}

bool spoilsFloatMatMul(const StepInPlan& at) {
  const auto shape = at.step.is<op::MatMul>() ? integersOf(at.step.shape) : std::nullopt;
  if (!shape || shape->size() < 3 || at.plan.quantization) return false;
  const int64_t rows = shape->end()[-2];
  return rows > 1024 && rows % 8 != 0 && *std::max_element(shape->begin(), shape->end() - 2) > 1;
}

const Limits kFloatsOnly = {{Failure::Refused, "integer data with no DQ before it and Q after it",
                             [](const Resize& resize) { return isInteger(resize.type); }}};

const StepLimits kQnnHtpStepLimits = {
    {Failure::Refused, "most operators on integers",
     [](const StepInPlan& at) {
       return handlesIntegerData(at) &&
              !(at.node.type == ElementType::Int32 &&
                at.step.is<op::Gather, op::Concat, op::Transpose, op::Reshape>());
     }},
    kComputesUpToRank4,
    // The NPU miscomputes a Pad on the last axis.
    kDoubtsPad,
    {Failure::Miscomputed, "a Reshape that puts an axis of 1 behind the output of a Conv",
     [](const StepInPlan& at) {
       const auto* reshape = at.step.as<op::Reshape>();
       return reshape != nullptr && !reshape->merged.empty() && reshape->merged.back() == 0 &&
              comesAfter(at.node, {"Conv", "ConvTranspose"});
     }},
    {Failure::Miscomputed, "a strided Conv of one channel",
     [](const StepInPlan& at) {
       const auto* conv = at.step.as<op::Conv>();
       return conv != nullptr && !conv->transposed && conv->group == 1;
     }},
    {Failure::Miscomputed, "a quantized Gather of 32 or more runs of 8, 16 or 32 bytes",
     spoilsQuantizedGather},
    {Failure::Miscomputed, "an 8-bit Gather of over 256 elements from a last axis of odd size",
     [](const StepInPlan& at) {
       return bytesOfQuantizedGather(at) == 1 &&
              at.step.as<op::Gather>()->axis + 1 == at.step.shape.size() &&
              at.step.shape.back().factor > 256 && at.input.shape.back().integer() % 2 == 1;
     }},
    {Failure::Miscomputed, "a 16-bit DQ with nothing before the next Q",
     [](const StepInPlan& at) {
       return at.step.is<op::Input>() && at.plan.quantization && !at.plan.quantization->has8Bits();
     }},
    {Failure::Miscomputed, "an 8-bit MatMul for cubic or antialias", multipliesManyTapsIn8Bits},
    {Failure::Miscomputed,
     "a float MatMul of several matrices with over 1,024 rows, unless a multiple of 8",
     spoilsFloatMatMul},
    {Failure::Miscomputed, "a fill that is joined to the last axis after a quantized MatMul",
     [](const StepInPlan& at) {
       const auto* concat = at.step.as<op::Concat>();
       return concat != nullptr && concat->axis + 1 == at.step.shape.size() &&
              at.plan.quantization && at.plan.has<op::MatMul>();
     }},
};

const ResamplerLimits kQnnHtpResamplerLimits = {
    {Failure::Doubted,
     "a RoiAlign with a box that starts more than one pixel above or left of the image",
     mayReachBeforeImage},
    {Failure::Miscomputed, "the GatherND of an interpolation", hasGatherNd},
};

const ErrorPhrases kQnnHtpErrors{
    .signatures = {"QNN", "QNNExecutionProvider", "libQnnHtp", "QnnHtp", "QnnDsp"},
    .beforeOperator = {"backendValidateOpConfig ... of type"},
    .known = {{"backendValidateOpConfig",
               {},
               "For Qualcomm's NPU the target is qnn-htp, and for its GPU qnn-gpu."}}};

}  // namespace

Limits traits::qnnProviderLimits() {
  return {
      {Failure::LeftToCpu, "ranks below 3", [](const Resize& resize) { return resize.rank() < 3; }},
      {Failure::LeftToCpu, "a change of batch or channels, as in NHWC",
       [](const Resize& resize) {
         return !resize.outputLength(0).equals(resize.axes[0].input) ||
                !resize.outputLength(1).equals(resize.axes[1].input);
       }},
      {Failure::LeftToCpu, "antialias", antialiased},
      onCoordinates(Failure::LeftToCpu,
                    [](const Resize& resize) {
                      return !coordinatesIn(
                          resize, {HalfPixel, PytorchHalfPixel, AlignCorners, Asymmetric});
                    }),
  };
}

Target backends::qnnHtp() {
  const Limits limits = qnnProviderLimits() + kRank + kFloatsOnly;
  const Misreadings early = kEveryQnnHtpRelease + kFloorToNearestNeighbor;
  const Misreadings late = kEveryQnnHtpRelease + kAllToNearestNeighbor;
  // The NPU mostly multiplies by the stride in float32, but it also gives exactly 6.5 for 11 x
  // 13/22.
  const std::vector<Arithmetic> arithmetics{Arithmetic::Float32ByStep, Arithmetic::Exact};
  return {.name = "qnn-htp",
          .title = "Qualcomm NPU",
          .summary = "Qualcomm's NPU, through ONNX Runtime's QNN provider",
          .aliases = {"qnn", "htp", "qnn-npu", "hexagon"},
          .versionOf = "ONNX Runtime (1.x), then the onnxruntime-qnn plugin (2.x)",
          .source = "onnxruntime/core/providers/qnn/builder/opbuilder/resize_op_builder.cc",
          .releases = {{"1.18", Basis::Source, limits + kNoCubic + kNoUpsample + kNearest118, early,
                        arithmetics},
                       {"1.19", Basis::Source, limits + kNoCubic + kNoUpsample + kNearest119, early,
                        arithmetics},
                       {"1.23", Basis::Source, limits + kNoCubic + kNearest123, late, arithmetics},
                       {"1.24", Basis::Source, limits + kNoCubic + kNearest124, late, arithmetics},
                       {"2.7.0", Basis::Run, limits + kPluginCubic + kNearest124 + kPluginQuirks,
                        kEveryQnnHtpRelease + kPlugin, arithmetics}},
          .stepLimits = kQnnHtpStepLimits,
          .resamplerLimits = qnnProviderResamplerLimits() + kQnnHtpResamplerLimits,
          .modelLimits = {ModelLimit::DynamicShapes, ModelLimit::LowPrecision},
          .preferences = {Preference::QuantizedSteps},
          .missingTypes = {ElementType::Double, ElementType::String},
          // Its floats are float16.
          .tolerance = 2e-4,
          .errors = kQnnHtpErrors};
}

}  // namespace resize_fix
