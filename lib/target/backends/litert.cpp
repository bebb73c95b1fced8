#include <cmath>

#include "lib/analysis/shape_rules.h"
#include "lib/graph/graph.h"
#include "lib/graph/walk.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

bool roundsLengthUp(const Resize& resize) {
  return !resize.bySizes && std::ranges::any_of(resize.axes, [](const Axis& axis) {
    const double length = axis.input.factor * axis.scaleOrSize.factor;
    return axis.input.isConstant() && axis.scaleOrSize.isConstant() &&
           std::round(length) != scaledLength(axis.input.factor, axis.scaleOrSize.factor);
  });
}

const Limits kLitertLimits = {
    {Failure::Refused, "ranks below 3 and above 5",
     [](const Resize& resize) { return resize.rank() < 3 || resize.rank() > 5; }},
    {Failure::Refused, "cubic at rank 5, or on dynamic dimensions",
     [](const Resize& resize) {
       return cubic(resize) && (resize.rank() == 5 || !hasStaticImage(resize));
     }},
    {Failure::Refused, "dynamic dimensions at any rank but 4",
     [](const Resize& resize) { return resize.rank() != 4 && !resize.isStatic(); }},
    onCoordinates(Failure::Refused,
                  [](const Resize& resize) {
                    return !coordinatesIn(resize, {Asymmetric, HalfPixel}) &&
                           (nearest(resize) ||
                            !coordinatesIn(resize, {PytorchHalfPixel, AlignCorners}));
                  }),
    {Failure::Refused, "this nearest_mode",
     [](const Resize& resize) {
       return nearest(resize) &&
              (roundingIn(resize, {Rounding::Ceil}) ||
               (roundingIn(resize, {Rounding::PreferCeil}) && !coordinatesIn(resize, {HalfPixel})));
     }},
    {Failure::Refused, "scales that are not constant",
     [](const Resize& resize) { return !resize.bySizes && isDecidedAtRunTime(resize); }},
    {Failure::Miscomputed, "a change of batch or channels, as in NHWC", changesBatchOrChannels},
    {Failure::Miscomputed, "the axes attribute, unless it lists the last ones in order",
     [](const Resize& resize) {
       const std::vector<size_t> axes = resize.listedAxes();
       return listsAxes(resize) && (!std::ranges::is_sorted(axes) || axes.size() < 2 ||
                                    axes.front() + axes.size() != resize.rank());
     }},
    {Failure::Miscomputed, "scales that give a fractional size which it rounds up", roundsLengthUp},
    {Failure::Refused, kElementType,
     typeIsNot<ElementType::Float, ElementType::Float16, ElementType::UInt8, ElementType::Int8,
               ElementType::Int16>},
    kWrongForIntegerBlends,
};

const Misreadings kLitertMisreadings = {
    kUsesOutputOverInput,
    kIgnoresAntialias,
    {"ignores nearest_mode",
     [](Resize& resize) {
       if (nearest(resize))
         resize.kernel.rounding =
             coordinatesIn(resize, {HalfPixel}) ? Rounding::PreferCeil : Rounding::Floor;
     }},
    {"reads linear Upsample as half_pixel",
     [](Resize& resize) {
       if (upsample(resize) && linear(resize)) resize.kernel = {.mode = Mode::Linear};
     }},
    {kReadsPytorchAsHalfPixel.what,
     [](Resize& resize) {
       if (linear(resize)) kReadsPytorchAsHalfPixel.apply(resize);
     },
     true},
};

// The converter then takes the Concat's inputs for NHWC images, and joins their last axis instead.
bool isJoinedOnWrongAxis(const StepInPlan& at) {
  constexpr double kMostChannels = 4;
  const Resize& node = at.node;
  if (node.rank() != 4 || node.source == nullptr || !changes(node, 1)) return false;
  const Term last = node.outputLength(3);
  const auto joinsAxis1 = [](const Use& use) {
    return use.node->is({"Concat"}) &&
           resolveAxis(use.node->attribute<int64_t>("axis").value_or(0), 4) == 1;
  };
  return last.isConstant() && last.factor <= kMostChannels &&
         std::ranges::any_of(readersOf(*node.source->output()).uses, joinsAxis1);
}

const StepLimits kLitertSteps = {
    {Failure::Miscomputed, "a Concat of the rows of a resized NHWC image", isJoinedOnWrongAxis},
    {Failure::Refused, "a ConvTranspose on dynamic dimensions",
     [](const StepInPlan& at) { return convolvesTransposed(at) && !hasStaticInput(at); }},
    {Failure::Miscomputed, "a convolution on dynamic dimensions at any rank but 4",
     [](const StepInPlan& at) { return convolvesNoImage(at) && !hasStaticInput(at); }},
    {Failure::Miscomputed, "a Slice next to a Resize or convolution, whose channels it has moved",
     [](const StepInPlan& at) { return at.step.is<op::Slice>() && at.resampler == nullptr; }},
    {Failure::Refused, "a number of taps known only at run time, except on the last axis",
     [](const StepInPlan& at) {
       const auto* sum = at.step.as<op::WeightedMean>();
       return sum != nullptr && sum->axis + 1 < at.step.shape.size();
     }},
    {Failure::Miscomputed, "a MatMul with a matrix that the graph computes",
     [](const StepInPlan& at) {
       return at.step.is<op::MatMul>() && !at.operand.is<Constant>() && at.resampler == nullptr;
     }},
    {Failure::Refused, "a constant of rank 4 that selects the image of each box",
     [](const StepInPlan& at) {
       return at.resampler != nullptr && roiAlign(*at.resampler) && at.operand.is<Constant>() &&
              at.step.is<op::Elementwise>() && at.operand.shape.size() == 4;
     }},
    {Failure::Refused, "GatherElements on dynamic shapes",
     [](const StepInPlan& at) { return at.step.is<op::GatherElements>() && !hasStaticInput(at); }},
    {Failure::Refused, "float64",
     [](const StepInPlan& at) { return at.step.type == ElementType::Double; }},
};

// The converter puts 1 for each dynamic dimension, and then cannot tell NCHW from NHWC.
bool hasOnlyOnesWhenConverted(const Resize& resize) {
  const auto isOne = [](const Axis& axis) { return axis.input.is(1) || axis.input.varies; };
  return resize.rank() >= 3 && !hasStaticImage(resize) &&
         std::all_of(resize.axes.begin() + 1, resize.axes.end(), isOne);
}

// Whether the node is a Slice of an image that keeps its top left corner, and cuts off rows or
// columns.
bool cropsCorner(const Graph& graph, const Node& node) {
  if (!node.is({"Slice"}) || node.input(0) == nullptr) return false;
  const auto listOf = [&](size_t input, const char* attribute) -> std::optional<Terms> {
    if (const auto values = node.attribute<Integers>(attribute)) return termsOf(*values);
    return node.input(input) != nullptr ? graph.facts(*node.input(input)).values : std::nullopt;
  };
  const Facts& data = graph.facts(*node.input(0));
  const auto starts = listOf(1, "starts");
  if (!isFloating(data.type) || !data.shape || data.shape->size() != 4 || !starts) return false;
  const Terms axes = listOf(3, "axes").value_or(termsOf(Integers{0, 1, 2, 3}));
  bool crops = false;
  for (size_t i = 0; i < std::min(starts->size(), axes.size()); ++i) {
    if (!axes[i].isConstant() || resolveAxis(axes[i].integer(), 4) < 2) continue;
    if (!(*starts)[i].is(0)) return false;
    crops = true;
  }
  return crops;
}

// onnx2tf holds these with their channels last, and transposes them for a Slice.
bool hasChannelsMoved(const Value& value) {
  if (value.producer == nullptr) return value.initializer == nullptr;
  return value.producer->is(
      {"Resize", "Upsample", "Conv", "ConvTranspose", "MaxPool", "AveragePool", "Transpose"});
}

// onnx2tf mistakes such a crop for a Slice of channels, and moves it in front of that Transpose
// without updating the crop's consumers (passes/channel_slice_layout.py). Only a Conv still works
// after that.
std::vector<const Node*> cropsThatItMoves(const Graph& graph, const Node& resize) {
  constexpr size_t kFurthest = 8;
  const auto keepsLayout = [](const Value& value) {
    return value.producer != nullptr &&
           (value.producer->is({"Slice"}) || keepsShape(*value.producer));
  };
  std::vector<const Node*> crops;
  for (const Value* value : sourcesOf(*resize.input(0), keepsLayout, kFurthest)) {
    const Node* node = value->producer;
    if (node != nullptr && cropsCorner(graph, *node) && hasChannelsMoved(origin(*node->input(0))))
      crops.push_back(node);
  }
  const auto isMisled = [](const Use& use) { return !use.node->is({"Conv"}); };
  for (const Use& use : readersOf(*resize.output()).uses) {
    if (use.input == 0 && use.node->output() != nullptr && cropsCorner(graph, *use.node) &&
        std::ranges::any_of(readersOf(*use.node->output()).uses, isMisled))
      crops.push_back(use.node);
  }
  return crops;
}

}  // namespace

Target backends::liteRt() {
  return {
      .name = "litert",
      .title = "LiteRT (TensorFlow Lite)",
      .summary = "LiteRT (TensorFlow Lite), through the converter onnx2tf",
      .aliases = {"tflite", "tensorflow-lite", "onnx2tf"},
      .versionOf = "onnx2tf",
      .source = "onnx2tf/tflite_builder: op_registry.py, op_builders/shape.py",
      .releases =
          {{"2.6.9", Basis::Run, kLitertLimits, kLitertMisreadings, {Arithmetic::Float32ByStep}}},
      .stepLimits = kLitertSteps,
      .resamplerLimits =
          {{Failure::Refused, "a cubic GridSample", samplesCubic},
           {Failure::Refused, "a GridSample with reflection", reflects},
           {Failure::Refused, "a 5-D GridSample that is nearest or has dynamic shapes",
            [](const Resampler& node) {
              return samplesNoImage(node) && (node.mode == Mode::Nearest || !node.isStatic());
            }},
           {Failure::Refused, "a GridSample of doubles", hasDoubles},
           {Failure::Refused, "an AffineGrid with dynamic shapes",
            [](const Resampler& node) { return affineGrid(node) && !node.isStatic(); }},
           {Failure::Miscomputed, "RoiAlign", roiAlign}},
      .neighbourLimits =
          {{Failure::Miscomputed,
            "a crop at the top left corner next to a Resize, whose axes it can confuse",
            cropsThatItMoves}},
      .preferences = {Preference::ScalesAsWritten},
      .advice =
          {{"onnx2tf can confuse the axes of an input that has one channel and a dynamic size",
            "pass the input's name to its option '--keep_shape_absolutely_input_names'",
            hasOnlyOnesWhenConverted}},
      .errors = {.signatures = {"onnx2tf", "TFLite", "LiteRT", "tensorflow.org/lite",
                                "ONNX_RESIZE failed"},
                 .alsoReportedAs = Rule::TargetMiscomputes}};
}

}  // namespace resize_fix
