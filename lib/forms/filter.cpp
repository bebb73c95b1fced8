#include "lib/forms/filter.h"

#include <algorithm>
#include <cmath>

#include "lib/resize/compare.h"

namespace resize_fix {
namespace {

constexpr int64_t kLargestFactor = 64;
// Samples of dynamic lengths show a whole period only up to here.
constexpr int64_t kLargestDynamicStep = 8;

std::optional<Ratio> factorOf(const Resize& resize, size_t axis) {
  const auto span = resize.span(axis);
  if (!span) {
    const auto factor = resize.wholeFactor(axis);
    return factor && factor->denominator <= kLargestDynamicStep ? factor : std::nullopt;
  }
  // 1/3 is no float32, but close enough for most tables; matches() decides.
  const double scale = span->scale.value();
  return scale >= 1 ? Ratio{toInteger(std::round(scale)), 1}
                    : Ratio{1, toInteger(std::round(1 / scale))};
}

// Read off the middle of an axis that is long enough to hide its edges.
Filter measure(const Kernel& kernel, const Ratio& factor) {
  constexpr int64_t kPeriods = 16;
  Filter filter{factor.numerator, factor.denominator};
  const Table table(kernel, {kPeriods * filter.down, kPeriods * filter.up, factor});
  std::vector<Row> rows(static_cast<size_t>(filter.up));
  int64_t first = INT64_MAX;
  int64_t end = 0;
  for (int64_t output = kPeriods / 2 * filter.up; Row& row : rows) {
    table.fill(output++, row);
    first = std::min(first, row.first);
    end = std::max(end, row.end());
  }
  filter.first = first - kPeriods / 2 * filter.down;
  filter.phases.clear();
  for (const Row& row : rows) {
    Numbers& weights = filter.phases.emplace_back();
    for (int64_t input = first; input < end; ++input) weights.push_back(row.weightOf(input));
  }
  return filter;
}

bool matches(const Filter& filter, const Table& table) {
  const int64_t input = table.span().input;
  if (table.size() != input / filter.down * filter.up) return false;
  Row wanted;
  Row got;
  for (int64_t output = 0; output < table.size(); ++output) {
    table.fill(output, wanted);
    got.first = output / filter.up * filter.down + filter.first;
    got.weights = filter.phases[static_cast<size_t>(output % filter.up)];
    got.clampTo(input);
    if (!(distance(wanted, got) <= kWeightTolerance)) return false;
  }
  return true;
}

}  // namespace

std::optional<Filter> Filter::of(const Resize& resize, size_t axis) {
  if (resize.keeps(axis)) return Filter();
  const auto factor = resize.hasRuntimeParameters() ? std::nullopt : factorOf(resize, axis);
  if (!factor || std::max(factor->numerator, factor->denominator) > kLargestFactor)
    return std::nullopt;
  const Filter filter = measure(resize.kernel, *factor);
  bool proved = false;
  forEachSample(resize, [&](const Resize& sample, size_t /*index*/) {
    const auto table = sample.table(axis);
    proved = table && matches(filter, *table);
    return proved && !resize.span(axis);
  });
  return proved ? std::optional(filter) : std::nullopt;
}

}  // namespace resize_fix
