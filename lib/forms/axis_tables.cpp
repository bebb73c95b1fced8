#include "lib/forms/axis_tables.h"

#include <algorithm>
#include <cmath>

namespace resize_fix {
namespace {

const Value* addOutside(Emitter& emitter, const Value* data, const Resize& resize,
                        const std::vector<AxisTable>& tables) {
  Integers pads(2 * resize.rank(), 0);
  for (const AxisTable& table : tables) {
    pads[table.axis] = table.outsideBefore;
    pads[resize.rank() + table.axis] = table.outsideAfter;
  }
  data = emitter.padded(data, pads, Constant::scalar(resize.type, resize.kernel.extrapolation));
  for (const AxisTable& table : tables) {
    if (table.allOutside) data = emitter.sliced(data, table.axis, 0, table.outsideBefore);
  }
  return data;
}

// near + weight * (far - near), with weights up to 1/2. Quantized, the correction fits the data's
// own grid, so that the last Add rounds nothing.
const Value* addQuantizedBlend(Emitter& emitter, const Value* near, const Value* far,
                               const Constant& weights, const Quantization& quantization) {
  const Range range = emitter.rangeOf(near);
  const double width = range.high - range.low;
  const double halfStep =
      width / (rangeOf(quantization.type).second - rangeOf(quantization.type).first) / 2;
  near = emitter.use(near);
  const Value* gap = emitter.use(emitter.ranged(emitter.op("Sub", {emitter.use(far), near}),
                                                {-width - 2 * halfStep, width - 2 * halfStep}));
  const Value* correction = emitter.ranged(emitter.op("Mul", {gap, emitter.weights(weights)}),
                                           {-width / 2 - halfStep, width / 2 - halfStep});
  return emitter.ranged(emitter.op("Add", {near, emitter.use(correction)}), range);
}

}  // namespace

std::optional<AxisTable> AxisTable::of(const Resize& resize, size_t axis) {
  const auto table = resize.table(axis);
  if (!table) return std::nullopt;
  AxisTable result{axis, table->span().input, table->rows()};
  // Coordinates are monotonic, so only the ends can be outside.
  result.outsideBefore =
      std::ranges::find_if_not(result.rows, &Row::isOutside) - result.rows.begin();
  result.outsideAfter = static_cast<int64_t>(std::erase_if(
                            result.rows, [](const Row& row) { return row.isOutside(); })) -
                        result.outsideBefore;
  result.allOutside = result.rows.empty();
  if (result.allOutside) result.rows.push_back({0, {1}});
  const bool extrapolates = result.outsideBefore + result.outsideAfter > 0;
  if (extrapolates && !isDecodable(resize.type)) return std::nullopt;
  return result;
}

size_t AxisTable::taps() const {
  size_t most = 0;
  for (const Row& row : rows) most = std::max(most, row.weights.size());
  return most;
}

Integers AxisTable::firstInputs() const {
  Integers inputs(rows.size());
  std::ranges::transform(rows, inputs.begin(), &Row::first);
  return inputs;
}

std::vector<size_t> cheapestOrder(const Resize& resize) {
  std::vector<size_t> axes = resize.changedAxes();
  const auto shrinks = [&](size_t axis) {
    const auto span = resize.span(axis);
    return (span ? span->scale : resize.wholeFactor(axis).value_or(Ratio())).value() < 1;
  };
  const auto growing = std::ranges::stable_partition(axes, shrinks);
  std::ranges::reverse(growing);
  return axes;
}

std::optional<std::vector<AxisTable>> axisTablesOf(const Resize& resize) {
  if (resize.rank() == 0) return std::nullopt;
  std::vector<AxisTable> tables;
  for (const size_t axis : cheapestOrder(resize)) {
    if (const auto table = resize.table(axis); table && table->isIdentity()) continue;
    auto table = AxisTable::of(resize, axis);
    if (!table) return std::nullopt;
    tables.push_back(std::move(*table));
  }
  return tables;
}

std::optional<ElementType> arithmeticType(ElementType data) {
  if (data == ElementType::BFloat16) return ElementType::Float;
  if (isFloating(data)) return data;
  if (!isInteger(data)) return std::nullopt;
  return rangeOf(data).second <= UINT16_MAX ? ElementType::Float : ElementType::Double;
}

const Value* castBack(Builder& builder, const Value* value, ElementType arithmetic,
                      ElementType data) {
  if (arithmetic == data) return value;
  if (isInteger(data)) {
    const auto scalar = [&](double number) {
      return builder.constant(Constant::scalar(arithmetic, number));
    };
    const auto [lowest, highest] = rangeOf(data);
    value = builder.opset() >= 11 ? builder.op("Round", {value})
                                  : builder.op("Floor", {builder.op("Add", {value, scalar(0.5)})});
    value = builder.op("Max", {value, scalar(lowest)});
    // The top of a 64-bit range is rounded up in a double, and would overflow.
    value =
        builder.op("Min", {value, scalar(highest > 0x1p53 ? std::nextafter(highest, 0) : highest)});
  }
  return builder.cast(value, data);
}

const Value* addWeightedGather(Emitter& emitter, const Value* data, const AxisTable& table,
                               size_t rank, ElementType type) {
  if (table.onlyPicks()) return emitter.gathered(data, table.firstInputs(), table.axis);

  // Each row's taps, lightest first: quantized partial sums then stay small, on a fine grid.
  const size_t taps = table.taps();
  std::vector<Integers> indices(taps);
  std::vector<Numbers> weights(taps);
  std::vector<std::pair<double, int64_t>> sorted;
  for (const Row& row : table.rows) {
    sorted.assign(taps - row.weights.size(), {0, row.first});
    for (int64_t input = row.first; input < row.end(); ++input)
      sorted.emplace_back(row.weightOf(input), input);
    std::ranges::stable_sort(sorted, {}, [](const auto& tap) { return std::abs(tap.first); });
    for (size_t tap = 0; tap < taps; ++tap) {
      weights[tap].push_back(sorted[tap].first);
      // A weight of 0 reads what the heaviest does, so that no other input's infinity gets in.
      indices[tap].push_back(sorted[tap].first == 0 ? sorted.back().second : sorted[tap].second);
    }
  }

  if (const auto& quantization = emitter.quantization();
      quantization && taps == 2 && std::ranges::min(weights[0]) >= 0) {
    const Value* near = emitter.gathered(data, indices[1], table.axis);
    const Value* far = emitter.gathered(data, indices[0], table.axis);
    return addQuantizedBlend(
        emitter, near, far,
        {type, shapeAlong(table.axis, rank, std::ssize(table.rows)), weights[0]}, *quantization);
  }

  const Range input = emitter.rangeOf(data);
  std::vector<Range> sums(table.rows.size());
  const Value* sum = nullptr;
  for (size_t tap = 0; tap < taps; ++tap) {
    Range termRange;
    Range sumRange;
    for (size_t output = 0; output < sums.size(); ++output) {
      const Range range = input.times(weights[tap][output]);
      sums[output] = sums[output].plus(range);
      termRange = termRange.including(range);
      sumRange = sumRange.including(sums[output]);
    }
    const Value* picked = emitter.use(emitter.gathered(data, indices[tap], table.axis));
    const Value* factors =
        emitter.weights({type, shapeAlong(table.axis, rank, std::ssize(table.rows)), weights[tap]});
    const Value* term = emitter.ranged(emitter.op("Mul", {picked, factors}), termRange);
    sum = sum == nullptr
              ? term
              : emitter.ranged(emitter.op("Add", {emitter.use(sum), emitter.use(term)}), sumRange);
  }
  return sum;
}

Rewrite::Emit axisByAxis(const Resize& resize, std::vector<AxisTable> tables, AxisStep step) {
  return [resize, tables = std::move(tables), step = std::move(step)](Emitter& emitter,
                                                                      const Value* data) {
    const bool picks = std::ranges::all_of(tables, &AxisTable::onlyPicks);
    const ElementType type =
        picks ? resize.type : arithmeticType(resize.type).value_or(resize.type);
    if (type != resize.type) data = emitter.cast(data, type);
    Terms shape = resize.inputShape();
    for (const AxisTable& table : tables) {
      data = step(emitter, data, table, shape, type);
      shape[table.axis] = Term::ofLength(std::ssize(table.rows));
    }
    return addOutside(emitter, castBack(emitter, data, type, resize.type), resize, tables);
  };
}

}  // namespace resize_fix
