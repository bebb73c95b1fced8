#include <cmath>

#include "lib/graph/walk.h"
#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

const Limits kEveryOpencvRelease = {
    {Failure::Refused, "any rank but 4", notRank4},
    {Failure::Refused, "the axes attribute", listsAxes},
    {Failure::Refused, "tf_crop_and_resize", crops},
    kNeedsModeWritten,
    {Failure::Refused, "linear Upsample",
     [](const Resize& resize) {
       return upsample(resize) && !nearest(resize) && resize.opset >= 7;
     }},
    {Failure::Miscomputed, "a change of batch or channels, as in NHWC", mayChangeBatchOrChannels},
};

// Release 4 holds the output of Shape as a column, which it broadcasts against a list as a matrix.
bool computesWithWholeShape(const Node& node) {
  const auto converts = [](const Value& value) {
    return value.madeBy({"Cast", "Identity"}) != nullptr;
  };
  const auto isShape = [&](const Value* input) {
    return input != nullptr &&
           sourcesOf(*input, converts, kLongestWalk).back()->madeBy({"Shape"}) != nullptr;
  };
  return node.is({"Add", "Sub", "Mul", "Div"}) && std::ranges::any_of(node.inputs, isShape);
}

const Limits kRelease4 = {
    {Failure::Refused, "scales or sizes that are not constant", isDecidedAtRunTime},
    {Failure::Refused, "scales or sizes from arithmetic on a whole Shape, or from a reduction",
     [](const Resize& resize) {
       return isComputedWith(resize, [](const Node& node) {
         return computesWithWholeShape(node) || node.op().starts_with("Reduce");
       });
     }},
    kNeedsConstantTensors,
    kNoComputedEmptyRoi,
    {Failure::Refused, "cubic", cubic},
    {Failure::Refused, "a Resize of a constant",
     [](const Resize& resize) { return resize.readsConstant; }},
    {Failure::Refused, "linear without a coordinate_transformation_mode",
     [](const Resize& resize) { return linear(resize) && !resize.spelling.coordinatesWritten; }},

};

// Release 4 has two flags, align corners and half-pixel centres.
const Misreadings kFlags = {
    {"takes an absent coordinate_transformation_mode, or tf_half_pixel_for_nn, for asymmetric",
     [](Resize& resize) {
       if (!resize.spelling.coordinatesWritten || coordinatesIn(resize, {TfHalfPixel}))
         resize.kernel.coordinates = Asymmetric;
     }},
    kReadsPytorchAsHalfPixel,
    {"ignores nearest_mode",
     [](Resize& resize) {
       resize.kernel.rounding =
           coordinatesIn(resize, {Asymmetric}) ? Rounding::Floor : Rounding::PreferCeil;
     }},
};

// Release 4 gives asymmetric nearest to cv::resize, which multiplies by the reciprocal in double.
int64_t nearestInCvResize(const Table& table, int64_t output) {
  if (table.kernel().coordinates != Asymmetric)
    return table.roundFloat(table.floatCoordinate(output));
  return toInteger(std::floor(static_cast<double>(output) * (1 / table.span().scale.value())));
}
constexpr Arithmetic::Nearest kCvResize{nearestInCvResize, /*isExactAtPowersOfTwo=*/true};

const Limits kRelease5 = {
    kTruncatesIntegers,
    {Failure::Refused, "scales that operators compute from constants alone",
     [](const Resize& resize) {
       return !resize.bySizes && !beforeOpset11(resize) && !resize.spelling.stored &&
              !isDecidedAtRunTime(resize) &&
              !isComputedWith(resize, [](const Node& node) { return node.is({"Shape"}); });
     }},
    {Failure::Refused, kElementType,
     [](const Resize& resize) { return isInteger(resize.type) && bytesOf(resize.type) > 1; }},
    {Failure::Miscomputed, "linear on an image that is one pixel high or wide",
     [](const Resize& resize) {
       return linear(resize) && (resize.axes[2].input.is(1) || resize.axes[3].input.is(1));
     }},
};

const ResamplerLimits kOpenCv4ResamplerLimits = {
    {Failure::Refused, "GridSample, AffineGrid and RoiAlign", isOperator},
    {Failure::Refused, "the GatherND of an interpolation", hasGatherNd},
};

const ResamplerLimits kOpenCv5ResamplerLimits = {
    {Failure::Miscomputed, "a cubic GridSample", samplesCubic},
    {Failure::Refused, "a GridSample of doubles",
     [](const Resampler& node) { return gridSample(node) && hasDoubles(node); }},
};

// Whether the node's result is combined with data, element by element.
bool meetsData(const Graph& graph, const Node& node) {
  return std::ranges::any_of(node.output()->uses, [&](const Use& use) {
    return use.node->is({"Add", "Sub", "Mul", "Div"}) && use.node->output() != nullptr &&
           !graph.facts(*use.node->output()).values;
  });
}

// Release 4 folds most shape arithmetic as it loads a model. What it does not fold becomes a
// matrix, whatever its rank was.
const std::vector<ArithmeticLimit> kOpenCv4ArithmeticLimits = {
    {Failure::Refused, "this operator on dimensions",
     [](const Graph& /*graph*/, const Node& node) {
       return node.is({"Abs", "Neg", "Clip", "Range", "Size", "Split", "ReduceProd", "ReduceMax",
                       "ReduceMin"});
     }},
    {Failure::Refused, "a Shape with a start or an end",
     [](const Graph& graph, const Node& node) {
       const auto& input = node.is({"Shape"}) ? graph.facts(*node.input(0)).shape : std::nullopt;
       return input && graph.facts(*node.output()).elementCount() != std::ssize(*input);
     }},
    {Failure::Refused, "an empty Slice of dimensions",
     [](const Graph& graph, const Node& node) {
       return node.is({"Slice"}) && graph.facts(*node.output()).elementCount() == 0;
     }},
    {Failure::Refused, "a scalar or a list from an Identity or a Sqrt in arithmetic on data",
     [](const Graph& graph, const Node& node) {
       const auto& shape = graph.facts(*node.output()).shape;
       return node.is({"Identity", "Sqrt"}) && shape && shape->size() < 2 && meetsData(graph, node);
     }},
};

const std::vector<ArithmeticLimit> kOpenCv5ArithmeticLimits = {
    {Failure::Refused, "Abs and Size on dimensions",
     [](const Graph& /*graph*/, const Node& node) { return node.is({"Abs", "Size"}); }}};

// What `tools/dev bench steps` prints. tests/benchmarks names the machine.
constexpr Costs kOpenCv4Costs{.step = 2511,
                              .gather = {0.191, 3.18, 0},
                              .slice = {0.498, 16.3, 0},
                              .concat = {0.204, 53.7, 0},
                              .pad = {0.404, 15.7, 0},
                              .swapLastTwo = {1.4, 16.3, 0},
                              .moveAxis = {1.65, 0, 0},
                              .transpose = {2.29, 0.638, 0},
                              .depthToSpace = {9.57, 0, 0},
                              .elementwise = {0.26, 14.4, 0},
                              .matMul = {0.811, 0, 0.0569},
                              .matMulFromLeft = {1.77, 0, 0.0697},
                              .conv = {7.96, 0, 0.91},
                              .convTranspose = {6.57, 0, 1.38},
                              .doubling = {2.39, 0, 0},
                              .nearest = {2.32, 0, 0},
                              .linear = {1.82, 0, 0},
                              .cubic = {0, 0, 0},
                              .antialias = {1.08, 3.26, 0},
                              .changeLayout = {0.231, 0, 0},
                              .nearestBeforeConv = {1.93, 0, 0},
                              .linearBeforeConv = {1.37, 0, 0},
                              .cubicBeforeConv = {0, 0, 0}};

constexpr Costs kOpenCv5Costs{.step = 769,
                              .gather = {0.251, 4.66, 0},
                              .slice = {0.568, 0, 0},
                              .concat = {0.349, 0, 0},
                              .pad = {0.508, 14.3, 0},
                              .swapLastTwo = {0.578, 11.1, 0},
                              .moveAxis = {1.96, 0, 0},
                              .transpose = {2.67, 0, 0},
                              .depthToSpace = {10.8, 0, 0},
                              .elementwise = {0.425, 17.7, 0},
                              .matMul = {0.442, 0, 0.0327},
                              .matMulFromLeft = {0.901, 0, 0.0347},
                              .conv = {0, 30.6, 0.251},
                              .convTranspose = {0, 34.2, 20.7},
                              .doubling = {2.61, 0, 0},
                              .nearest = {2.72, 0, 0},
                              .linear = {1.86, 0, 0},
                              .cubic = {4.95, 0, 0},
                              .antialias = {0.105, 1.79, 0},
                              .changeLayout = {1.01, 4.74, 0},
                              .nearestBeforeConv = {0.911, 7.39, 0},
                              .linearBeforeConv = {2.26, 11.5, 0},
                              .cubicBeforeConv = {20.8, 35.8, 0}};

constexpr std::string_view kNeedsFixedShape =
    "OpenCV 4 cannot compute with dynamic dimensions. If the model has any, add '--input-shape "
    "NAME:1,3,640,640', with the name and shape of your input.";

}  // namespace

Target backends::openCv() {
  const Misreadings both = {kIgnoresPolicy, kUsesOutputOverInput, kIgnoresAntialias,
                            kReadsSymmetricAsAsymmetric};
  const std::vector<Arithmetic> arithmetics{Arithmetic::Float32ByStep, Arithmetic::Float32Fused};
  return {
      .name = "opencv",
      .title = "OpenCV",
      .summary = "OpenCV's dnn module",
      .aliases = {"cv2", "opencv-dnn"},
      .versionOf = "OpenCV",
      .source =
          "modules/dnn/src/onnx/onnx_importer.cpp, layers/resize_layer.cpp, resize2_layer.cpp",
      .releases = {{.version = "4.13.0",
                    .basis = Basis::Run,
                    .limits = kEveryOpencvRelease + kRelease4,
                    .misreadings = both + kFlags,
                    .arithmetics = arithmetics +
                                   std::vector{Arithmetic(Arithmetic::Float32ByStep, &kCvResize)},
                    .stepLimits = {kNoShapeArithmetic,
                                   {Failure::Refused, "a Reshape of a dynamic shape before a Conv",
                                    [](const StepInPlan& at) {
                                      return at.step.is<op::Reshape>() && !at.node.isStatic() &&
                                             leadsTo(at.node, {"Conv", "ConvTranspose"});
                                    }},
                                   {Failure::Miscomputed, "a fill of integers",
                                    [](const StepInPlan& at) {
                                      return fills(at) && isInteger(at.step.type);
                                    }},
                                   {Failure::Refused, "most operators on a constant",
                                    [](const StepInPlan& at) {
                                      return at.node.readsConstant &&
                                             (at.resampler == nullptr ||
                                              at.step.is<op::GatherElements>() ||
                                              at.resampler->inputs[1].stored);
                                    }}},
                    .modelLimits = {ModelLimit::UnreadInputs},
                    .costs = &kOpenCv4Costs,
                    .resamplerLimits = kOpenCv4ResamplerLimits,
                    .arithmeticLimits = kOpenCv4ArithmeticLimits},
                   {.version = "5.0.0",
                    .basis = Basis::Run,
                    .limits = kEveryOpencvRelease + kRelease5,
                    .misreadings = Misreadings{kReadsResize10AsOpset11} + both,
                    .arithmetics = arithmetics,
                    .stepLimits = {{Failure::Refused, "a Reshape after a Conv of rank 3",
                                    [](const StepInPlan& at) {
                                      return at.step.is<op::Reshape>() && at.node.rank() == 3 &&
                                             at.plan.has<Resize>() && comesAfter(at.node, {"Conv"});
                                    }},
                                   {Failure::Refused, "DepthToSpace on wide integers",
                                    [](const StepInPlan& at) {
                                      return at.step.is<op::DepthToSpace>() &&
                                             isInteger(at.step.type) && bytesOf(at.step.type) > 1;
                                    }}},
                    .costs = &kOpenCv5Costs,
                    .resamplerLimits = kOpenCv5ResamplerLimits,
                    .arithmeticLimits = kOpenCv5ArithmeticLimits}},
      // Release 4 repeats edges only at rank 4.
      .stepLimits = {kConvolvesOnlyImages, kDoubtsPad, kRepeatsOneEdgeAtMost, kCrashesOnZeroStep},
      .preferences = {Preference::ScalesAsWritten, Preference::DefaultsAsConstants},
      .oldestOpset = 1,
      .advice = {{"OpenCV 5.0 reads outside the image if a linear Resize is given one that is one "
                  "pixel high or wide",
                  "if your inputs can make it so, {}",
                  [](const Resize& resize) { return linear(resize) && !hasStaticImage(resize); },
                  "5"}},
      .errors = {.signatures = {"OpenCV", "cv2", "cv::dnn", "getMemoryShapes"},
                 .refusals = {"HCHW layout is expected"},
                 .known = {{"isDynamicShape in function parseShape",
                            {Rule::ShapeArithmetic, Rule::ComputedParameter},
                            kNeedsFixedShape},
                           {"Floor@ai.onnx ... parse error",
                            {Rule::ShapeArithmetic, Rule::ComputedParameter},
                            kNeedsFixedShape}}}};
}

}  // namespace resize_fix
