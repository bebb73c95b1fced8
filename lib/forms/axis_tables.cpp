#include "lib/forms/axis_tables.h"

#include <cmath>

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

struct Turn {
  AxisTable* table;
  const AxisSteps* addSteps;
};

// Nothing if the targets refuse every way for some axis.
std::optional<std::vector<Turn>> fastestTurns(const Problem& problem, ElementType type,
                                              std::vector<Turn> turns,
                                              const std::vector<AxisSteps>& ways) {
  constexpr size_t kMostAxesToReorder = 3;
  std::optional<std::vector<Turn>> fastest;
  double least = INFINITY;
  for (bool isNewOrder = true; isNewOrder;) {
    Terms shape = problem.resize.inputShape();
    double total = 0;
    for (Turn& turn : turns) {
      double best = INFINITY;
      for (const AxisSteps& way : ways) {
        Plan part(type, shape);
        const double time =
            total < least && way(part, *turn.table) ? problem.timeOf(part) : INFINITY;
        if (time < best) turn.addSteps = &way;
        best = std::min(best, time);
      }
      total += best;
      shape[turn.table->axis] = Term::ofLength(std::ssize(turn.table->rows));
    }
    if (total < least) fastest = turns;
    least = std::min(least, total);
    isNewOrder = turns.size() <= kMostAxesToReorder &&
                 std::ranges::next_permutation(turns, {}, &Turn::table).found;
  }
  return fastest;
}

}  // namespace

AxisTable AxisTable::of(const Resize& resize, size_t axis) {
  const Table table = resize.table(axis).value();
  AxisTable result{axis, table.span().input, table.rows()};
  // Coordinates are monotonic, so only the ends can be outside.
  result.outsideBefore =
      std::ranges::find_if_not(result.rows, &Row::isOutside) - result.rows.begin();
  std::erase_if(result.rows, [](const Row& row) { return row.isOutside(); });
  result.outsideAfter = table.size() - std::ssize(result.rows) - result.outsideBefore;
  result.allOutside = result.rows.empty();
  if (result.allOutside) result.rows.push_back({0, {1}});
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
    // If the scale is unknown, antialias suggests shrinking, because it has no effect otherwise.
    return resize.roughScale(axis).value_or(resize.kernel.antialias ? 0 : 1) < 1;
  };
  std::ranges::reverse(std::ranges::stable_partition(axes, shrinks));
  return axes;
}

std::optional<ElementType> arithmeticType(ElementType data) {
  if (data == ElementType::BFloat16) return ElementType::Float;
  if (isFloating(data)) return data;
  if (!isInteger(data)) return std::nullopt;
  return rangeOf(data).second <= UINT16_MAX ? ElementType::Float : ElementType::Double;
}

Variants axisByAxis(const Problem& problem, Tables wanted, const AxisSteps& addSteps,
                    const std::string& action, const std::vector<AxisSteps>& ways) {
  const Resize& resize = problem.resize;
  if (!resize.hasTables()) return declined("the dimensions of a resized axis are not static");
  if (wanted == Tables::Interpolate && resize.kernel.mode == Mode::Nearest)
    return declined("it only copies inputs");
  std::vector<AxisTable> tables;
  for (const size_t axis : cheapestOrder(resize)) {
    if (!resize.table(axis)->isIdentity()) tables.push_back(AxisTable::of(resize, axis));
  }
  const bool picks =
      std::ranges::all_of(tables, [](const AxisTable& table) { return table.taps() == 1; });
  if (picks != (wanted == Tables::OnlyPick))
    return declined("it {}", picks ? "only copies inputs" : "interpolates");
  const auto type = picks ? resize.type : arithmeticType(resize.type);
  if (!type) return declined("{} cannot be interpolated", nameOf(resize.type));

  Variants variants;
  if (tables.empty()) {
    variants = only(Plan::startOf(resize), "replace it by Identity, since it copies its input");
    // Some targets need an operator even though the node only copies its input.
    const auto last = resize.span(resize.rank() - 1);
    if (!last || last->input > limits::kLargeTable) return variants;
    tables.push_back(AxisTable::of(resize, resize.rank() - 1));
  }
  for (const bool flattens : {false, true}) {
    if (flattens && (resize.rank() <= 4 || !resize.isStatic())) break;
    Plan& plan = variants.plans.emplace_back(Plan::startOf(resize));
    plan.action = action;
    Terms shape = resize.inputShape();
    // Returns the position of the axis in the tensor that the next operations receive.
    const auto view = [&](size_t axis) {
      if (!flattens) return axis;
      std::vector<size_t> merged{axis, 1};
      if (axis + 1 < shape.size()) merged.push_back(shape.size() - axis - 1);
      plan.then(mergeAxes(integersOf(shape).value(), merged));
      return size_t{1};
    };
    if (type != resize.type) plan.then(op::Cast{*type});
    std::vector<Turn> turns;
    turns.reserve(tables.size());
    for (AxisTable& table : tables) turns.push_back({&table, &addSteps});
    if (problem.timeOf && !flattens)
      turns = fastestTurns(problem, *type, turns, ways).value_or(turns);
    for (const Turn& turn : turns) {
      AxisTable& table = *turn.table;
      const size_t axis = std::exchange(table.axis, view(table.axis));
      if (!(*turn.addSteps)(plan, table))
        return declined("the table of axis {} is too large for it", axis);
      shape[table.axis = axis] = Term::ofLength(std::ssize(table.rows));
    }
    if (type != resize.type) plan.then(op::Cast{resize.type, isInteger(resize.type)});
    for (const AxisTable& table : tables) {
      if (table.outsideBefore + table.outsideAfter == 0) continue;
      if (!isDecodable(resize.type)) return declined("{} has no fill", nameOf(resize.type));
      const size_t axis = view(table.axis);
      Integers pads(2 * plan.steps.back().shape.size(), 0);
      pads[axis] = table.outsideBefore;
      pads[pads.size() / 2 + axis] = table.outsideAfter;
      plan.then(op::Pad{pads, resize.kernel.extrapolation});
      if (table.allOutside) plan.then(op::Slice{axis, 0, table.outsideBefore});
      shape[table.axis] = resize.outputLength(table.axis);
    }
    if (flattens) plan.then(mergeAxes(integersOf(shape).value()));
    if (!picks && isInteger(resize.type)) plan.action += ", rounding to the nearest integer";
  }
  return variants;
}

}  // namespace resize_fix
