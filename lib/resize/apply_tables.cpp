#include "lib/resize/apply_tables.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// An output outside a crop is NaN until the last axis is done; the data is finite.
Constant applyTable(const Table& table, size_t axis, const Constant& data) {
  const auto middle = data.shape.begin() + static_cast<ptrdiff_t>(axis);
  const int64_t outer = std::accumulate(data.shape.begin(), middle, int64_t{1}, std::multiplies());
  const int64_t inner =
      std::accumulate(middle + 1, data.shape.end(), int64_t{1}, std::multiplies());
  Constant result{data.type, data.shape, {}};
  result.shape[axis] = table.size();
  result.values.reserve(static_cast<size_t>(outer * table.size() * inner));
  const std::vector<Row> rows = table.rows();
  for (int64_t block = 0; block < outer; ++block) {
    for (const Row& row : rows) {
      for (int64_t within = 0; within < inner; ++within) {
        double sum = row.isOutside() ? NAN : 0;
        for (int64_t input = row.first; input < row.end(); ++input)
          sum += row.weightOf(input) *
                 data.values[static_cast<size_t>((block * *middle + input) * inner + within)];
        result.values.push_back(sum);
      }
    }
  }
  return result;
}

}  // namespace

std::optional<Constant> applyTables(const Resize& resize, Constant data, Arithmetic arithmetic) {
  if (!resize.isRunnable() || resize.hasRuntimeParameters() ||
      integersOf(resize.inputShape()) != data.shape ||
      resize.tableEntries() > limits::kModelTableEntries)
    return std::nullopt;
  for (const size_t axis : resize.changedAxes()) {
    const auto table = resize.table(axis, arithmetic);
    if (!table) return std::nullopt;
    data = applyTable(*table, axis, data);
  }
  std::ranges::replace_if(
      data.values, [](double value) { return std::isnan(value); }, resize.kernel.extrapolation);
  return data;
}

}  // namespace resize_fix
