#include "lib/forms/filter.h"

#include <algorithm>

namespace resize_fix {
namespace {

constexpr int64_t kLargestFactor = 64;
constexpr int64_t kLargestNumerator = 8;

Filter withRows(Filter filter, const std::vector<Row>& phases) {
  filter.first = std::ranges::min(phases, {}, &Row::first).first;
  const int64_t end = std::ranges::max(phases, {}, &Row::end).end();
  filter.phases.clear();
  for (const Row& row : phases) {
    Numbers& weights = filter.phases.emplace_back();
    for (int64_t input = filter.first; input < end; ++input) weights.push_back(row.weightOf(input));
  }
  return filter;
}

// Reads the filter from the middle of a table that is long enough for its edges to have no effect.
Filter measure(const Kernel& kernel, const Ratio& factor) {
  constexpr int64_t kPeriods = 16;
  const Filter filter{factor.numerator, factor.denominator};
  const Table table(kernel, {kPeriods * filter.down, kPeriods * filter.up, factor});
  std::vector<Row> rows(static_cast<size_t>(filter.up));
  for (int64_t output = kPeriods / 2 * filter.up; Row& row : rows) {
    table.fill(output++, row);
    row.first -= kPeriods / 2 * filter.down;
  }
  return withRows(filter, rows);
}

}  // namespace

Filter Filter::enlargingFrom(int64_t start) const {
  std::vector<Row> rows(phases.size());
  for (int64_t place = start; const Numbers& weights : phases) {
    Row& row = rows[static_cast<size_t>(place % up)];
    for (int64_t input = first - place / up; const double weight : weights) {
      if (weight != 0) row.add({input, {1}}, weight);
      ++input;
    }
    place += down;
  }
  return withRows({up, 1}, rows);
}

std::optional<Filter> Filter::of(const Resize& resize, size_t axis) {
  if (resize.keeps(axis)) return Filter();
  const auto span = resize.span(axis);
  const auto factor = span ? span->scale : resize.fixedScale(axis);
  if (!factor || std::max(factor->numerator, factor->denominator) > kLargestFactor)
    return std::nullopt;
  // For a fractional scale, the input is first enlarged by the numerator. At static dimensions,
  // Gather does less work.
  const bool isFraction = factor->numerator > 1 && factor->denominator > 1;
  if (isFraction && (factor->numerator > kLargestNumerator || resize.hasTables()))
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
