#include "lib/execute/deviation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/graph/facts.h"

namespace resize_fix {
namespace {

std::string stepsText(double steps) {
  return fmt::format("{:.0f} step{}", steps, steps == 1 ? "" : "s");
}

Integers withoutOnes(Integers shape) {
  std::erase(shape, 1);
  return shape;
}

// Transposes [N, first..., second...] to [N, second..., first...]. `first` is the number of axes in
// the first group.
Constant rotated(const Constant& tensor, ptrdiff_t first) {
  Constant result = tensor;
  const auto middle = tensor.shape.begin() + 1 + first;
  const size_t rows = elementsOf({tensor.shape.begin() + 1, middle});
  const size_t columns = elementsOf({middle, tensor.shape.end()});
  std::rotate(result.shape.begin() + 1, result.shape.begin() + 1 + first, result.shape.end());
  for (size_t i = 0; i < tensor.values.size(); ++i) {
    const size_t inItem = i % (rows * columns);
    result.values[i - inItem + inItem % columns * rows + inItem / columns] = tensor.values[i];
  }
  return result;
}

}  // namespace

Constant laidOutLike(const Constant& expected, Constant actual, bool movesChannels) {
  actual.type = expected.type;
  std::vector<Constant> layouts;
  if (movesChannels && actual.shape.size() > 2)
    layouts = {rotated(actual, 1), rotated(actual, std::ssize(actual.shape) - 2)};
  layouts.insert(layouts.begin(), std::move(actual));
  for (Constant& each : layouts) {
    if (withoutOnes(each.shape) == withoutOnes(expected.shape)) each.shape = expected.shape;
  }
  return std::move(*std::ranges::min_element(layouts, {}, [&](const Constant& each) {
    return each.shape == expected.shape ? Deviation::between(expected, each, {}).mean : INFINITY;
  }));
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
  const double range = largestOf(expected);
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double wanted = expected.values[i];
    const double got = actual.values[i];
    if (wanted == got || (std::isnan(wanted) && std::isnan(got))) continue;
    const bool finite = std::isfinite(wanted) && std::isfinite(got);
    const double difference = finite ? std::abs(wanted - got) : INFINITY;
    deviation.largest = std::max(deviation.largest, difference);
    if (finite) deviation.mean += difference / static_cast<double>(expected.values.size());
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
