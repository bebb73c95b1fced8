// Forms that write a static table into the graph: as indices, as taps, or as a matrix.
#include <algorithm>
#include <numeric>

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

// A matrix costs one multiplication an input for each output, so only short axes get one.
constexpr int64_t kLongestMatrixAxis = 512;
constexpr int64_t kLargestMatrix = int64_t{1} << 22;

bool isAffordableAsMatrix(const AxisTable& table) {
  const bool denseAnyway = static_cast<int64_t>(table.taps()) * 8 >= table.inputLength;
  return table.onlyPicks() || ((table.inputLength <= kLongestMatrixAxis || denseAnyway) &&
                               table.inputLength * std::ssize(table.rows) <= kLargestMatrix);
}

std::optional<std::vector<AxisTable>> interpolatingTables(const Resize& resize) {
  auto tables = axisTablesOf(resize);
  if (!tables || !arithmeticType(resize.type) ||
      std::ranges::all_of(*tables, &AxisTable::onlyPicks))
    return std::nullopt;
  return tables;
}

// In 8 bits only plain linear keeps within 2 steps, and only for so many axes.
bool isAccurateQuantized(const Problem& problem, const std::vector<AxisTable>& tables,
                         int64_t mostAxes) {
  if (!problem.quantization || rangeOf(problem.quantization->type).second > UINT8_MAX) return true;
  const bool twoTaps =
      std::ranges::all_of(tables, [](const AxisTable& table) { return table.taps() <= 2; });
  return twoTaps && problem.resize.kernel.mode == Mode::Linear &&
         std::ssize(tables) - std::ranges::count_if(tables, &AxisTable::onlyPicks) <= mostAxes;
}

const Value* multiplyLastAxis(Emitter& emitter, const Value* data, const AxisTable& table,
                              ElementType type) {
  const size_t outputs = table.rows.size();
  Constant matrix{type,
                  {table.inputLength, std::ssize(table.rows)},
                  Numbers(static_cast<size_t>(table.inputLength) * outputs)};
  const Range input = emitter.rangeOf(data);
  Range result;
  for (size_t output = 0; output < outputs; ++output) {
    const Row& row = table.rows[output];
    Range sum;
    for (int64_t i = row.first; i < row.end(); ++i) {
      matrix.values[static_cast<size_t>(i) * outputs + output] = row.weightOf(i);
      sum = sum.plus(input.times(row.weightOf(i)));
    }
    result = result.including(sum);
  }
  const Value* operand = emitter.use(data);
  return emitter.ranged(emitter.op("MatMul", {operand, emitter.weights(std::move(matrix))}),
                        result);
}

const Value* addMatMul(Emitter& emitter, const Value* data, const AxisTable& table,
                       const Terms& shape, ElementType type) {
  if (table.onlyPicks()) return emitter.gathered(data, table.firstInputs(), table.axis);
  size_t axis = table.axis;
  size_t rank = shape.size();
  // Qualcomm's NPU has no MatMul above rank 4.
  auto restored = rank > 4 ? integersOf(shape) : std::nullopt;
  if (restored) {
    const auto middle = restored->begin() + static_cast<ptrdiff_t>(axis);
    const auto product = [](auto first, auto last) {
      return toInteger(std::accumulate(first, last, 1.0, [](double total, int64_t length) {
        return total * static_cast<double>(length);
      }));
    };
    Integers flat{product(restored->begin(), middle), *middle};
    if (axis + 1 < rank) flat.push_back(product(middle + 1, restored->end()));
    data = emitter.reshaped(data, flat);
    *middle = std::ssize(table.rows);
    axis = 1;
    rank = flat.size();
  }
  const Integers swapped = swapWithLast(axis, rank);
  data = emitter.transposed(
      multiplyLastAxis(emitter, emitter.transposed(data, swapped), table, type), swapped);
  return restored ? emitter.reshaped(data, *restored) : data;
}

const Value* addTaps(Emitter& emitter, const Value* data, const AxisTable& table,
                     const Terms& shape, ElementType type) {
  return addWeightedGather(emitter, data, table, shape.size(), type);
}

std::string roundingNote(const Problem& problem, const std::vector<AxisTable>& tables) {
  if (isInteger(problem.resize.type)) return ", rounding to the nearest integer";
  const bool wide = problem.quantization && rangeOf(problem.quantization->type).second > UINT8_MAX;
  const bool manyTaps =
      std::ranges::any_of(tables, [](const AxisTable& table) { return table.taps() > 2; });
  return wide && manyTaps ? ", each rounded to 16 bits, which can add up to more than 2 steps" : "";
}

}  // namespace

MaybeRewrite planGather(const Problem& problem) {
  auto tables = axisTablesOf(problem.resize);
  if (!tables || !std::ranges::all_of(*tables, &AxisTable::onlyPicks)) return std::nullopt;
  const char* action = tables->empty() ? "replace it by Identity, since it copies its input"
                                       : "replace it by one Gather an axis";
  return Rewrite{.action = action, .emit = axisByAxis(problem.resize, std::move(*tables), addTaps)};
}

MaybeRewrite planWeightedGather(const Problem& problem) {
  auto tables = interpolatingTables(problem.resize);
  if (!tables) return std::nullopt;
  const bool quantized = isAccurateQuantized(problem, *tables, 2);
  return Rewrite{.action = "replace it by Gather, Mul and Add" + roundingNote(problem, *tables),
                 .emit = axisByAxis(problem.resize, std::move(*tables), addTaps),
                 .staysQuantized = quantized};
}

MaybeRewrite planMatMul(const Problem& problem) {
  auto tables = interpolatingTables(problem.resize);
  if (!tables || !std::ranges::all_of(*tables, isAffordableAsMatrix)) return std::nullopt;
  const bool quantized = isAccurateQuantized(problem, *tables, 3);
  return Rewrite{.action = "replace it by one MatMul an axis" + roundingNote(problem, *tables),
                 .emit = axisByAxis(problem.resize, std::move(*tables), addMatMul),
                 .staysQuantized = quantized};
}

}  // namespace resize_fix
