//   Resize<linear>(x)  ->  MatMul(x, the table as a dense matrix)
//
// Each axis is swapped with the last for its MatMul.

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

// A matrix costs one multiplication an input for each output, so only short axes get one.
constexpr int64_t kLongestAxis = 512;
constexpr int64_t kLargestMatrix = int64_t{1} << 22;

bool addMatMul(Plan& plan, const AxisTable& table) {
  if (table.taps() == 1) return addGathers(plan, table);
  const int64_t outputs = std::ssize(table.rows);
  const bool denseAnyway = static_cast<int64_t>(table.taps()) * 8 >= table.inputLength;
  if ((table.inputLength > kLongestAxis && !denseAnyway) ||
      table.inputLength * outputs > kLargestMatrix)
    return false;
  Constant matrix{plan.steps.back().type,
                  {table.inputLength, outputs},
                  Numbers(static_cast<size_t>(table.inputLength * outputs))};
  for (int64_t output = 0; const Row& row : table.rows) {
    for (int64_t i = row.first; i < row.end(); ++i)
      matrix.values[static_cast<size_t>(i * outputs + output)] = row.weightOf(i);
    ++output;
  }
  const op::Transpose swap{swapWithLast(table.axis, plan.steps.back().shape.size())};
  if (!std::ranges::is_sorted(swap.perm)) plan.then(swap);
  plan.then(op::MatMul(), std::move(matrix));
  if (!std::ranges::is_sorted(swap.perm)) plan.then(swap);
  return true;
}

}  // namespace

Variants matMul(const Problem& problem) {
  return axisByAxis(problem.resize, Tables::Interpolate, addMatMul,
                    "replace it by one MatMul an axis");
}

}  // namespace resize_fix
