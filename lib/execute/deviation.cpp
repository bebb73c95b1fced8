#include "lib/execute/deviation.h"

#include <fmt/format.h>

#include <cmath>

#include "lib/graph/facts.h"

namespace resize_fix {
namespace {

std::string stepsText(double steps) {
  return fmt::format("{:.0f} step{}", steps, steps == 1 ? "" : "s");
}

}  // namespace

Tolerance Tolerance::ofFloats(const VerifyOptions& options, double ofLargest, double relative) {
  if (options.absolute || options.relative)
    return {options.absolute.value_or(0), 0, options.relative.value_or(0)};
  return {0, ofLargest, relative};
}

Tolerance Tolerance::ofSteps(const VerifyOptions& options, double steps, double step) {
  // A dequantized value is a whole number of steps only to the rounding of its float.
  return {.absolute = (std::floor(options.steps.value_or(steps)) + 0.5) * step, .step = step};
}

Deviation Deviation::between(const Constant& expected, const Constant& actual,
                             const Tolerance& tolerance) {
  Deviation deviation{.inSteps = tolerance.step.has_value()};
  if (expected.type != actual.type || expected.shape != actual.shape) {
    deviation.exceeding = std::max<size_t>(actual.values.size(), 1);
    deviation.mismatch = fmt::format(
        "{} {}, not {} {}", nameOf(actual.type), resize_fix::describe(termsOf(actual.shape)),
        nameOf(expected.type), resize_fix::describe(termsOf(expected.shape)));
    return deviation;
  }
  double range = 0;
  for (const double value : expected.values)
    range = std::isfinite(value) ? std::max(range, std::abs(value)) : range;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double wanted = expected.values[i];
    const double got = actual.values[i];
    if (wanted == got || (std::isnan(wanted) && std::isnan(got))) continue;
    const bool finite = std::isfinite(wanted) && std::isfinite(got);
    const double difference = finite ? std::abs(wanted - got) : INFINITY;
    deviation.largest = std::max(deviation.largest, difference);
    if (!finite || difference > tolerance.absolute + tolerance.ofLargest * range +
                                    tolerance.relative * std::abs(wanted))
      ++deviation.exceeding;
  }
  if (tolerance.step) deviation.largest = std::round(deviation.largest / *tolerance.step);
  return deviation;
}

std::string Deviation::describe() const {
  if (!mismatch.empty()) return "in shape or type: " + mismatch;
  return inSteps ? "by " + stepsText(largest) : fmt::format("by {:.3g}", largest);
}

void Deviations::add(const Deviation& deviation) {
  double& largest = deviation.inSteps ? steps_ : floats_;
  largest = std::max(largest, deviation.largest);
  mismatch_ |= !deviation.mismatch.empty();
}

std::string Deviations::describe() const {
  if (mismatch_) return "of another shape";
  return floats_ == 0 && steps_ == 0 ? "equal" : "within " + describeLargest();
}

std::string Deviations::describeLargest() const {
  if (floats_ == 0) return stepsText(steps_);
  return fmt::format("{:.2g}{}", floats_, steps_ == 0 ? "" : " and " + stepsText(steps_));
}

}  // namespace resize_fix
