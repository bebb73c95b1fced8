#include "lib/forms/filter.h"

#include <algorithm>

namespace resize_fix {
namespace {

constexpr int64_t kLargestFactor = 64;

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

}  // namespace

std::optional<Filter> Filter::of(const Resize& resize, size_t axis) {
  if (resize.keeps(axis)) return Filter();
  const auto span = resize.span(axis);
  const auto factor = span ? span->scale : resize.wholeFactor(axis);
  if (!factor || std::min(factor->numerator, factor->denominator) != 1 ||
      std::max(factor->numerator, factor->denominator) > kLargestFactor)
    return std::nullopt;
  return measure(resize.kernel, *factor);
}

std::vector<Filter> Filter::ofImage(const Resize& resize) {
  if (!resize.keeps(0) || !resize.keeps(1) || resize.changedAxes().empty()) return {};
  std::vector<Filter> filters;
  for (size_t axis = 2; axis < resize.rank(); ++axis) {
    auto filter = of(resize, axis);
    if (!filter) return {};
    filters.push_back(std::move(*filter));
  }
  return filters;
}

}  // namespace resize_fix
