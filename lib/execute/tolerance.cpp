#include "lib/execute/tolerance.h"

#include <cmath>

#include "lib/execute/node_pair.h"

namespace resize_fix {
namespace {

// The rounding error of a few operations in this type, as a fraction of the largest value.
double roundingOf(ElementType type) {
  return type == ElementType::BFloat16 ? 3e-2 : type == ElementType::Float16 ? 4e-3 : 1e-4;
}

// The error allowed in a weight that a device computes from coordinates which are input data.
double errorOfCoordinates(double largestCoordinate, std::optional<ElementType> precision) {
  const double digit = precision == ElementType::BFloat16  ? 0x1p-7
                       : precision == ElementType::Float16 ? 0x1p-9
                                                           : 0x1p-20;
  // With a larger tolerance, a shift by half a pixel could be mistaken for rounding.
  return std::min(digit * largestCoordinate, 0.1);
}

// The quantization step of a value that a DQ produces.
std::optional<double> stepOf(const Graph& graph, const Value& value) {
  const Node* maker = value.producer;
  const auto grid =
      maker != nullptr && maker->isDequantize() ? Grid::of(graph, *maker) : std::nullopt;
  return grid ? std::optional(std::abs(grid->scale)) : std::nullopt;
}

}  // namespace

double largestOf(const Constant& tensor) {
  double largest = 0;
  for (const double value : tensor.values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

Tolerance Tolerance::ofFloats(const VerifyOptions& options, double ofLargest, double relative) {
  if (options.absolute || options.relative)
    return {options.absolute.value_or(0), 0, options.relative.value_or(0)};
  return {0, ofLargest, relative};
}

Tolerance Tolerance::ofSteps(const VerifyOptions& options, double steps, double step) {
  // A value is a whole number of quantization steps only up to float rounding, and an expected
  // value may not be rounded at all.
  return {.absolute = (std::floor(options.steps.value_or(steps)) + 0.55) * step, .step = step};
}

Tolerance Tolerance::ofNode(const VerifyOptions& options, const NodePair& pair,
                            const Constant& expected, std::optional<ElementType> precision) {
  if (!isFloating(expected.type)) {
    // A device must round unquantized integers to the nearest value. ONNX Runtime truncates them.
    if (!pair.outputGrid) return ofSteps(options, pair.interpolates && !precision ? 1 : 0);
    // A value halfway between two quantized values may round either way, and may do so again
    // wherever it is requantized.
    const bool requantized = precision || pair.after.roundings() > pair.before.roundings();
    const bool selects = !pair.interpolates && (!precision || pair.inputGrid == pair.outputGrid);
    const auto [lowest, highest] = rangeOf(expected.type);
    return ofSteps(options, (selects       ? 0
                             : requantized ? 2
                                           : 1) +
                                errorOfCoordinates(pair.largestCoordinate, precision) *
                                    (highest - lowest) / 2);
  }
  if (!pair.interpolates && !precision && !pair.inputGrid) return ofFloats(options, 0);
  // The error of a float32 coordinate is up to 2^-22 of its axis's size.
  const int64_t longest = expected.shape.empty() ? 1 : std::ranges::max(expected.shape);
  const double share =
      std::max(roundingOf(precision.value_or(expected.type)), roundingOf(expected.type)) +
      0x1p-22 * static_cast<double>(longest);
  if (pair.isResampler)
    return ofFloats(options, share + errorOfCoordinates(pair.largestCoordinate, precision));
  // Two values of the test data differ by at least 8e-3 of the largest.
  return ofFloats(options, pair.interpolates ? share : std::min(share, 3.2e-3));
}

Tolerance Tolerance::ofProbe(const VerifyOptions& options, const ProbeArithmetic& probe) {
  if (!isFloating(probe.type)) return ofSteps(options, 0);
  const ElementType narrowest =
      roundingOf(probe.type) > roundingOf(probe.precision) ? probe.type : probe.precision;
  const double share =
      roundingOf(narrowest) + errorOfCoordinates(probe.largestCoordinate, narrowest);
  // Two values of the test data differ by at least 1/128.
  Tolerance tolerance = ofFloats(options, probe.interpolates ? share : std::min(share, 3.2e-3));
  tolerance.absolute += std::exchange(tolerance.ofLargest, 0);
  if (probe.step)
    tolerance.absolute = std::max(
        tolerance.absolute, ofSteps(options, probe.interpolates ? 2 : 0, *probe.step).absolute);
  return tolerance;
}

Tolerance Tolerance::ofOutput(const VerifyOptions& options, const Graph& graph, const Value& output,
                              ElementType type) {
  if (const auto step = stepOf(graph, output)) return ofSteps(options, 1, *step);
  // Other integers may be labels or indices.
  if (!isFloating(type))
    return ofSteps(options, output.producer != nullptr && output.producer->isQuantize() ? 1 : 0);
  return isNarrowFloat(type) ? ofFloats(options, 4e-3, 4e-3) : ofFloats(options, 1e-5, 1e-4);
}

Tolerance Tolerance::ofExpected(const VerifyOptions& options, const Graph& graph,
                                const Value& output, const Constant& expected, bool isLoose) {
  if (const auto step = stepOf(graph, output)) return ofSteps(options, isLoose ? 2 : 1, *step);
  // Small integers may be labels, and larger ones pixels, which libraries round in their own ways.
  if (!isFloating(expected.type))
    return ofSteps(options, isLoose && largestOf(expected) > 127 ? 2 : 0);
  const bool isNarrow = isNarrowFloat(expected.type) || isNarrowFloat(graph.facts(output).type);
  return ofFloats(options, isLoose ? 5e-3 : isNarrow ? 4e-3 : 1e-4);
}

Tolerance Tolerance::onDevice(const VerifyOptions& options, const Graph& graph, const Value& output,
                              const Constant& expected, const Arithmetic& arithmetic) {
  const auto& [precision, has8Bits, depth] = arithmetic;
  // Rounding errors are independent, so their sum grows with the square root of their number.
  const double most = precision == ElementType::BFloat16  ? 6e-2
                      : precision == ElementType::Float16 ? 2e-2
                                                          : 1e-3;
  double share = std::min(most, roundingOf(precision) * std::sqrt(static_cast<double>(depth)));
  if (has8Bits && depth > 1) share = std::max(share, 4e-2);
  const double outliers = has8Bits ? 1e-2 : 0;
  const auto step = stepOf(graph, output);
  if (options.steps && (step || !isFloating(expected.type)))
    return ofSteps(options, 0, step.value_or(1));
  if (isFloating(expected.type)) {
    Tolerance tolerance = ofFloats(options, share);
    // A score that is almost 0 carries the rounding error of a larger number.
    if (tolerance.ofLargest > 0) tolerance.absolute = step ? 2.5 * *step : 1e-3 * share;
    if (tolerance.ofLargest > 0) tolerance.outliers = outliers;
    return tolerance;
  }
  const bool isQuantized =
      has8Bits && bytesOf(expected.type) <= 2 && expected.type != ElementType::Bool;
  const bool isImage = expected.type == ElementType::UInt8 && largestOf(expected) > 127;
  if (isQuantized || isImage)
    return {.absolute = isQuantized ? 2.5 : 1.5, .ofLargest = share, .outliers = outliers};
  return {.absolute = 0.5, .outliers = share, .farthestOutlier = INFINITY};
}

}  // namespace resize_fix
