#include "lib/forms/computed_axes.h"

#include <utility>

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

// For each axis along which a crop leaves the input: whether each output lies inside.
using Insides = std::vector<std::pair<size_t, StepId>>;

// Adds a static axis of a node that also has dynamic ones. Outputs outside a crop read the first
// input.
StepId addStaticAxis(Plan& plan, StepId data, AxisTable table, Insides& insides) {
  if (table.allOutside) table.rows.clear();
  Numbers isInside(static_cast<size_t>(table.outsideBefore), 0);
  isInside.resize(isInside.size() + table.rows.size(), 1);
  isInside.resize(isInside.size() + static_cast<size_t>(table.outsideAfter), 0);
  if (isInside.size() > table.rows.size())
    insides.emplace_back(table.axis, plan.add(Constant::list(ElementType::Bool, isInside)));
  const Row first{0, {1}};
  table.rows.insert(table.rows.begin(), static_cast<size_t>(table.outsideBefore), first);
  table.rows.resize(isInside.size(), first);
  addGathers(plan, data, table);
  return plan.result();
}

// The type to work in. ONNX Runtime's Where supports few types.
std::optional<ElementType> workingType(const Resize& resize) {
  using enum ElementType;
  if (resize.kernel.mode != Mode::Nearest) return arithmeticType(resize.type);
  const bool hasWhere =
      std::ranges::count(std::array{Float, Float16, Double, UInt8, Int32, Int64}, resize.type) > 0;
  if (resize.kernel.coordinates != Coordinates::Crop || hasWhere) return resize.type;
  return resize.type == Bool ? Float : arithmeticType(resize.type);
}

// A Gather along the last axis is by far the slowest, so it should run while the other axes are
// smallest. If the direction of an axis is known only at run time, the axis is resized before that
// Gather if it shrinks, and after it otherwise.
std::vector<std::pair<size_t, ComputedSpan::Part>> partsOf(const Resize& resize) {
  using enum ComputedSpan::Part;
  const Kernel& kernel = resize.kernel;
  const bool maySplit = resize.bySizes && resize.policy == Policy::Stretch && !kernel.antialias &&
                        kernel.coordinates != Coordinates::Crop && !resize.keeps(resize.rank() - 1);
  std::vector<std::pair<size_t, ComputedSpan::Part>> parts;
  for (const size_t axis : cheapestOrder(resize)) {
    const bool splits = maySplit && axis >= 2 && axis + 1 < resize.rank() &&
                        !resize.fixedScale(axis) && !resize.axes[axis].relation;
    if (splits) parts.insert(parts.begin(), {axis, IfItShrinks});
    parts.emplace_back(axis, splits ? IfItGrows : Whole);
  }
  return parts;
}

// Keeps the Steps that `end` needs, each directly after its inputs. Numbers add their Steps in the
// order in which the compiler evaluates operands, and the model must not depend on that order.
void endInOrderOfUse(Plan& plan, StepId end) {
  const std::vector<Step> written = std::exchange(plan.steps, {plan.steps.front()});
  std::vector<StepId> ids(written.size());
  const auto place = [&](const auto& self, StepId id) {
    if (id == 0 || ids[id] != 0) return;
    for (const StepId input : written[id].inputs) self(self, input);
    ids[id] = plan.steps.size();
    plan.steps.push_back(written[id]);
    plan.steps.back().inputs = inputsAt(written[id], ids);
  };
  place(place, end);
}

Plan planOf(const Problem& problem, const ComputedSteps& addSteps, ElementType type) {
  const Resize& resize = problem.resize;
  Plan plan = Plan::startOf(resize);
  Calculator calculator(plan, problem.opset);
  StepId data = type == resize.type ? 0 : plan.then(op::Cast{type});
  Insides insides;
  for (const auto& [axis, part] : partsOf(resize)) {
    if (resize.span(axis)) {
      data = addStaticAxis(plan, data, AxisTable::of(resize, axis), insides);
      continue;
    }
    const ComputedTable table(calculator, resize, axis, part);
    data = addSteps(plan, data, axis, table);
    if (const auto isInside = table.isInside()) insides.emplace_back(axis, isInside->step());
  }
  const double fill = roundedTo(resize.type, resize.kernel.extrapolation);
  for (const auto& [axis, isInside] : insides)
    data = plan.add(op::Fill{axis, fill}, {data, isInside});
  const bool rounds = isInteger(resize.type) && resize.kernel.mode != Mode::Nearest;
  if (type != resize.type) data = plan.add(op::Cast{resize.type, rounds}, {data});
  endInOrderOfUse(plan, data);
  return plan;
}

}  // namespace

Variants computedAxisByAxis(const Problem& problem, const ComputedSteps& addSteps,
                            const std::string& action) {
  const Resize& resize = problem.resize;
  if (resize.rank() == 0) return declined("its rank is not known");
  if (resize.hasTables()) return declined("the dimensions of its resized axes are static");
  const auto type = workingType(resize);
  if (!type) return declined("{} cannot be interpolated or filled", nameOf(resize.type));
  return only(planOf(problem, addSteps, *type), action);
}

}  // namespace resize_fix
