#include "lib/plan/proof.h"

#include <fmt/format.h>

#include <cmath>

#include "lib/plan/evaluate.h"
#include "lib/resize/sample.h"

namespace resize_fix {
namespace {

using enum Proof::Kind;

// A table that repeats only after more inputs than this has parts that no sample shows.
constexpr int64_t kLongestPeriod = 16;
// A table computed from the dimensions uses the same expressions at each position in a period, so
// it needs fewer samples.
constexpr int64_t kFewestForExpressions = 3;
constexpr double kCostlyEntries = 1 << 16;
// The largest error allowed, in quantization steps. Above it, a plan runs in floats instead. An
// NPU's floats are less precise than 16-bit integers, so 16 bits get a higher limit.
constexpr int kMostStepsOf8Bits = 2;
constexpr int kMostStepsOf16Bits = 256;

// Whether both have the same attributes, scales or sizes, and roi, so that no sample is needed.
bool hasSameFormula(const Resize& node, const Resize& other) {
  const auto same = [&](const Axis& mine, const Axis& theirs) {
    // Upsample only enlarges, so its rounding is known whatever the scale.
    const bool knowsScale = !node.bySizes && (mine.scaleOrSize.isConstant() || node.isUpsample);
    const auto kernelOf = [&](const Resize& resize) {
      Kernel kernel =
          knowsScale ? resize.kernel.at(mine.scaleOrSize.isConstant() ? mine.scaleOrSize.factor : 1)
                     : resize.kernel;
      if (kernel.mode != Mode::Nearest) kernel.rounding = Rounding::Floor;
      return kernel;
    };
    return kernelOf(node) == kernelOf(other) &&
           (other.parameter != nullptr || mine.scaleOrSize.equals(theirs.scaleOrSize)) &&
           (other.roi != nullptr ||
            (mine.roiStart.equals(theirs.roiStart) && mine.roiEnd.equals(theirs.roiEnd)));
  };
  const Resize sample = sampleOf(node, 0);
  return node.rank() > 0 && node.bySizes == other.bySizes && node.policy == other.policy &&
         std::ranges::equal(node.axes, other.axes, same) &&
         atSample(other, sample.inputShape(), node, sample);
}

// For quantized data: the largest error in a value that the differences in the weights can cause.
double errorOfWeights(const Evaluation& wanted, const Evaluation& got, Bounds data) {
  double error = 0;
  Row mine;
  Row theirs;
  for (size_t axis = 0; axis < got.axes.size(); ++axis) {
    Bounds moved;
    for (int64_t output = 0; output < got.axes[axis]->size(); ++output) {
      Row difference = got.axes[axis]->row(output, theirs);
      const Row& right = wanted.axes[axis]->row(output, mine);
      if (difference.isOutside() != right.isOutside()) return INFINITY;
      difference.add(right, -1);
      moved = moved.including(boundsOf(difference, data));
    }
    error = error * got.axes[axis]->boundsFor({-1, 1}).high + moved.beyond({});
    data = wanted.axes[axis]->boundsFor(data);
  }
  return error;
}

Proof compareQuantized(const Evaluation& wanted, const Evaluation& got,
                       const Quantization& quantization) {
  const Grid grid = quantization.output.value_or(quantization.input);
  const auto kept = [&](double fill) {
    return quantization.output ? std::clamp(fill, grid.bounds().low, grid.bounds().high) : fill;
  };
  const double error =
      std::max(got.error + errorOfWeights(wanted, got, quantization.input.bounds()),
               std::abs(kept(got.fill.value_or(0)) - kept(wanted.fill.value_or(0))));
  const double steps = std::ceil(error / grid.scale - 1e-3);
  if (steps <= (quantization.has8Bits() ? kMostStepsOf8Bits : kMostStepsOf16Bits))
    return {Equal, "", static_cast<int>(steps)};
  return {Differs, fmt::format("quantized, it could be {} quantization steps off", steps)};
}

// The first output whose row differs from the node's. If the node's coordinates come from floats
// that are known only at run time, a plan may round them as a runtime does.
std::optional<int64_t> firstWrongRow(const Resize& node, const Resize& sample, size_t axis,
                                     const Sampling& right, const Sampling& actual,
                                     double tolerance) {
  Integers wrong = right.differences(actual, tolerance, 1);
  if (!wrong.empty() && !actual.formula && axis < node.rank() && !node.span(axis) &&
      node.isSampledInFloats(axis)) {
    constexpr double kCoordinateRounding = 0x1p-21;
    const Sampling rounded{axis, sample.table(axis, Arithmetic::Float32Throughout)};
    const double blur = tolerance > 0 ? kCoordinateRounding * sample.axes[axis].input.factor : 0;
    wrong = rounded.differences(actual, tolerance + blur, 1);
  }
  return wrong.empty() ? std::nullopt : std::optional(wrong[0]);
}

// Whether the samples have shown all that each constant scale does to a dynamic dimension.
bool coversScales(const Resize& node, const Terms& longest) {
  return std::ranges::all_of(node.changedAxes(), [&](size_t axis) {
    const auto scale = node.axes[axis].input.isConstant() ? std::nullopt : node.fixedScale(axis);
    return !scale || static_cast<double>(scale->denominator) < longest[axis].factor;
  });
}

// The result is Equal only if the axes that `node` leaves dynamic have the same formulas, and not
// only the same rows.
Proof compareAt(const Resize& node, const Resize& sample, const Plan& plan) {
  const Evaluation wanted = evaluate(sample);
  const Evaluation got = evaluate(plan, node, sample);
  const bool picks = node.kernel.mode == Mode::Nearest;
  if (got.type != wanted.type || got.merged != wanted.merged)
    return {Differs, "its type or rank differs"};
  if (picks && got.spreadsInfinity)
    return {Differs, "it copies by arithmetic, which spreads an infinity"};
  const double tolerance = picks ? 0 : node.type == ElementType::Float16 ? 1e-3 : kWeightTolerance;
  if (!(got.residual <= tolerance))
    return {Differs, "its kernel is no product of one kernel per axis"};

  Proof proof{Equal};
  for (size_t axis = 0; axis < sample.rank(); ++axis) {
    const Sampling& right = *wanted.axes[axis];
    const Sampling& actual = *got.axes[axis];
    if (actual.source != axis || actual.size() != right.size())
      return {Differs, fmt::format("axis {} has another size or place", axis)};
    const auto wrong = plan.quantization && !picks
                           ? std::nullopt
                           : firstWrongRow(node, sample, axis, right, actual, tolerance);
    if (wrong) return {Differs, fmt::format("output {} of axis {} differs", *wrong, axis)};
    if (!sample.axes[axis].isSample || actual.formula == right.formula) continue;
    proof.kind = EqualAtSamples;
    const bool hasScale =
        !node.bySizes && node.rank() > 0 && node.axes[axis].scaleOrSize.isConstant();
    const Ratio& scale = right.formula->span().scale;
    if (hasScale && !plan.has<op::Range>() &&
        (scale.denominator > kLongestPeriod || (!actual.formula && !givesWholeProducts(scale))))
      return {Unknown, fmt::format("samples cannot show all that the scale of axis {} does", axis)};
    if (node.keeps(axis) && actual.formula)
      return {Unknown, fmt::format("it resizes axis {}, which should only be passed on", axis)};
  }
  if (plan.quantization) {
    const Proof quantized = compareQuantized(wanted, got, *plan.quantization);
    return quantized.holds() ? Proof{proof.kind, "", quantized.steps} : quantized;
  }
  const bool sameFill = !wanted.fill || got.fill == wanted.fill ||
                        (std::isnan(*wanted.fill) && std::isnan(got.fill.value_or(0)));
  return sameFill ? proof : Proof{Differs, "its fill differs"};
}

Proof tryAt(const Resize& node, const Resize& sample, const Plan& plan) {
  try {
    return compareAt(node, sample, plan);
  } catch (const EvaluationError& error) {
    return {error.isWrong ? Differs : Unknown, error.what()};
  }
}

}  // namespace

Proof foretellProof(const Resize& node, const Plan& plan) {
  Proof proof{Unknown};
  forEachSample(node, [&](const Resize& sample) {
    proof = tryAt(node, sample, plan);
    return false;
  });
  return proof;
}

Proof prove(const Resize& node, const Plan& plan) {
  if (plan.onlyResize() != nullptr && hasSameFormula(node, *plan.onlyResize())) return {Equal};
  Proof proof{Equal};
  int64_t samples = 0;
  Terms longest(node.rank());
  forEachSample(node, [&](const Resize& sample) {
    Proof here = tryAt(node, sample, plan);
    if (!here.holds() && !node.isStatic()) here.why += " at " + describe(sample.inputShape());
    proof = {std::max(proof.kind, here.kind), here.why, std::max(proof.steps, here.steps)};
    ++samples;
    for (size_t axis = 0; axis < longest.size(); ++axis)
      longest[axis].factor = std::max(longest[axis].factor, sample.axes[axis].input.factor);
    const bool isCostly = plan.has<op::Range>() && sample.tableEntries() > kCostlyEntries;
    return here.holds() &&
           !(isCostly && samples >= kFewestForExpressions && coversScales(node, longest));
  });
  if (!proof.holds() || (node.hasTables() && samples > 0)) return proof;
  const bool computes = plan.has<op::Range>();
  if (samples < (proof.kind == Equal ? 1
                 : computes          ? kFewestForExpressions
                                     : kLongestPeriod) ||
      (computes && !coversScales(node, longest)))
    return {Unknown, "its tables are too long to be sampled"};
  proof.kind = EqualAtSamples;
  return proof;
}

}  // namespace resize_fix
