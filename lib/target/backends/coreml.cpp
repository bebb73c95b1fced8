#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

using enum Coordinates;

// The last two values are taken for height and width, whatever `axes` says.
bool listsOtherAxesLast(const Resize& resize) {
  const Integers axes = resize.spelling.axes.value_or(Integers());
  const size_t rank = resize.rank();
  return !axes.empty() && (axes.size() < 2 || resolveAxis(axes.back(), rank) != rank - 1 ||
                           resolveAxis(axes[axes.size() - 2], rank) != rank - 2);
}

const Limits kBothFormats = {
    {Failure::LeftToCpu, "opsets before 11", beforeOpset11},
    {Failure::LeftToCpu, "ranks other than 3 to 5",
     [](const Resize& resize) { return resize.rank() < 3 || resize.rank() > 5; }},
    {Failure::LeftToCpu, kElementType,
     [](const Resize& resize) {
       return !typeIn(resize, {ElementType::Float, ElementType::Float16});
     }},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "antialias", antialiased},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "keep_aspect_ratio_policy", hasPolicy},
    kNearestOnlyAsymmetricFloor,
    {Failure::LeftToCpu, "scales or sizes that are not constant", isDecidedAtRunTime},
    {Failure::LeftToCpu, "a change of any axis but the last two",
     [](const Resize& resize) { return changesMoreThanTheLast(resize, 2); }},
    {Failure::Miscomputed, "axes that do not end in height and width", listsOtherAxesLast},
    {Failure::LeftToCpu, "scales on a dynamic height or width",
     [](const Resize& resize) { return !resize.bySizes && !hasStaticImage(resize); }},
};

const Limits kNeuralNetwork = {
    {Failure::LeftToCpu, "any rank but 4 in the NeuralNetwork format", notRank4},
    {Failure::LeftToCpu, "float16 in the NeuralNetwork format",
     [](const Resize& resize) { return resize.type == ElementType::Float16; }},
    {Failure::LeftToCpu, "any coordinates but asymmetric in the NeuralNetwork format",
     [](const Resize& resize) { return !coordinatesIn(resize, {Asymmetric}); }},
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
};

}  // namespace

Target backends::coreMl() {
  using enum Form;
  return {.name = "coreml",
          .summary = "ONNX Runtime's Core ML provider",
          .versionOf = "Core ML: 3 stands for the NeuralNetwork format and 5 for ML Program",
          .source =
              "onnxruntime/core/providers/coreml/builders/impl/resize_op_builder.cc, just after "
              "ONNX Runtime 1.24",
          .releases =
              {{"3", Basis::Source, kBothFormats + kNeuralNetwork},
               {"5", Basis::Source, kBothFormats + kMlProgram, {}, {Arithmetic::Float32ByStep}}},
          .stepLimits = {kNoShapeArithmetic},
          // It has ConvTranspose only in ML Program.
          .firstForms = {Slice, Gather, DepthToSpace, WeightedGather, MatMul}};
}

}  // namespace resize_fix
