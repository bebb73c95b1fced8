// Forms that write a static table into the graph: as indices, as taps, or as a matrix.
#include <algorithm>

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

// A matrix costs one multiplication an input for each output, so only short axes get one.
constexpr int64_t kLongestMatrixAxis = 512;
constexpr int64_t kLargestMatrix = int64_t{1} << 22;

bool isAffordableAsSlices(const AxisTable& table) {
  constexpr size_t kMostSlices = 1024;
  return table.onlyPicks() && runsOf(table.firstInputs()).size() <= kMostSlices;
}

bool isAffordableAsMatrix(const AxisTable& table) {
  const bool denseAnyway = static_cast<int64_t>(table.taps()) * 8 >= table.inputLength;
  return (table.inputLength <= kLongestMatrixAxis || denseAnyway) &&
         table.inputLength * std::ssize(table.rows) <= kLargestMatrix;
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

const Value* addMatMul(Emitter& emitter, const Value* data, const AxisTable& table, size_t rank,
                       ElementType type) {
  if (table.onlyPicks()) return emitter.gathered(data, table.firstInputs(), table.axis);
  const Integers swapped = swapWithLast(table.axis, rank);
  return emitter.transposed(
      multiplyLastAxis(emitter, emitter.transposed(data, swapped), table, type), swapped);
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
  return Rewrite{.action = action,
                 .emit = axisByAxis(problem.resize, std::move(*tables), addWeightedGather)};
}

MaybeRewrite planSliceConcat(const Problem& problem) {
  auto tables = axisTablesOf(problem.resize);
  if (!tables || !std::ranges::all_of(*tables, isAffordableAsSlices)) return std::nullopt;
  const auto step = [](Emitter& emitter, const Value* data, const AxisTable& table, size_t,
                       ElementType) {
    return emitter.joinedSlices(data, table.firstInputs(), table.axis);
  };
  return Rewrite{.action = "replace it by Slice and Concat",
                 .emit = axisByAxis(problem.resize, std::move(*tables), step)};
}

MaybeRewrite planWeightedGather(const Problem& problem) {
  auto tables = interpolatingTables(problem.resize);
  if (!tables) return std::nullopt;
  const bool quantized = isAccurateQuantized(problem, *tables, 2);
  return Rewrite{.action = "replace it by Gather, Mul and Add" + roundingNote(problem, *tables),
                 .emit = axisByAxis(problem.resize, std::move(*tables), addWeightedGather),
                 .staysQuantized = quantized};
}

MaybeRewrite planMatMul(const Problem& problem) {
  auto tables = interpolatingTables(problem.resize);
  const auto isAffordable = [&](const AxisTable& table) {
    if (!table.onlyPicks()) return isAffordableAsMatrix(table);
    return problem.targets.takes(Rule::Gather) || isAffordableAsSlices(table);
  };
  if (!tables || !std::ranges::all_of(*tables, isAffordable)) return std::nullopt;
  const bool quantized = isAccurateQuantized(problem, *tables, 3);
  return Rewrite{.action = "replace it by one MatMul an axis" + roundingNote(problem, *tables),
                 .emit = axisByAxis(problem.resize, std::move(*tables), addMatMul),
                 .staysQuantized = quantized};
}

}  // namespace resize_fix
