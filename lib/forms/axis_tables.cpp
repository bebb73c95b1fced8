#include "lib/forms/axis_tables.h"

#include <algorithm>
#include <cmath>

namespace resize_fix {
namespace {

// A tensor that is worked on one axis at a time, as [before, axis, after] if its rank is too high.
class AxisView {
 public:
  AxisView(Emitter& emitter, const Value* data, Terms shape)
      : emitter_(emitter),
        data_(data),
        shape_(std::move(shape)),
        flattens_(shape_.size() > 4 && emitter.targets().any(&Target::staysAtRank4) &&
                  integersOf(shape_)) {}

  // `step` gets the data with its axis and rank, and gives that axis this length.
  template <typename Step>
  void change(size_t axis, int64_t length, const Step& step) {
    Integers flat{product(0, axis), shape_[axis].integer()};
    if (axis + 1 < shape_.size()) flat.push_back(product(axis + 1, shape_.size()));
    isFlat_ = flattens_;
    data_ = flattens_ ? step(emitter_.reshaped(data_, flat), 1, flat.size())
                      : step(data_, axis, shape_.size());
    shape_[axis] = Term::ofLength(length);
  }
  void cast(ElementType arithmetic, ElementType type) {
    data_ = castBack(emitter_, data_, arithmetic, type);
  }
  const Value* result() { return isFlat_ ? emitter_.reshaped(data_, *integersOf(shape_)) : data_; }

 private:
  [[nodiscard]] int64_t product(size_t first, size_t end) const {
    double length = 1;
    for (size_t axis = first; axis < end; ++axis) length *= shape_[axis].factor;
    return toInteger(length);
  }

  Emitter& emitter_;
  const Value* data_;
  Terms shape_;
  bool flattens_;
  bool isFlat_ = false;
};

void addOutside(Emitter& emitter, AxisView& view, const Resize& resize, const AxisTable& table) {
  if (table.outsideBefore + table.outsideAfter == 0) return;
  view.change(table.axis, resize.outputLength(table.axis).integer(),
              [&](const Value* data, size_t axis, size_t rank) {
                Integers pads(2 * rank, 0);
                pads[axis] = table.outsideBefore;
                pads[rank + axis] = table.outsideAfter;
                data = emitter.padded(data, pads,
                                      Constant::scalar(resize.type, resize.kernel.extrapolation));
                return table.allOutside ? emitter.sliced(data, axis, 0, table.outsideBefore) : data;
              });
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
    AxisView view(emitter, data, resize.inputShape());
    // The last table that interpolates; what follows it only moves data.
    const auto last =
        std::ranges::find_if_not(tables.rbegin(), tables.rend(), &AxisTable::onlyPicks);
    for (AxisTable table : tables) {
      const bool isLast = !picks && table.axis == last->axis;
      view.change(table.axis, std::ssize(table.rows),
                  [&](const Value* input, size_t axis, size_t rank) {
                    table.axis = axis;
                    const Value* result = step(emitter, input, table, rank, type);
                    return isLast ? emitter.onOutputGrid(result) : result;
                  });
    }
    view.cast(type, resize.type);
    for (const AxisTable& table : tables) addOutside(emitter, view, resize, table);
    return view.result();
  };
}

}  // namespace resize_fix
