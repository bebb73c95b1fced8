#include "lib/plan/substitutes.h"

namespace resize_fix {
namespace {

// Writes a Pad as Gathers. They repeat the edges or, for a constant Pad, read one slab of the fill
// value that is concatenated to the end of the axis.
bool addPadAsGather(Plan& plan, const op::Pad& pad) {
  constexpr int64_t kLargestSlab = 1 << 20;
  const size_t rank = pad.pads.size() / 2;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (pad.pads[axis] + pad.pads[rank + axis] == 0) continue;
    Facts slab{plan.steps.back().type, plan.steps.back().shape};
    const Term length = std::exchange((*slab.shape)[axis], Term::of(1));
    const int64_t count = slab.elementCount().value_or(INT64_MAX);
    if (!length.isConstant() || (pad.fill && count > kLargestSlab)) return false;
    if (pad.fill)
      plan.then(op::Concat{axis}, Constant{slab.type, *slab.staticShape(),
                                           Numbers(static_cast<size_t>(count), *pad.fill)});
    Integers indices;
    for (int64_t input = -pad.pads[axis]; input < length.integer() + pad.pads[rank + axis];
         ++input) {
      const int64_t edge = std::clamp<int64_t>(input, 0, length.integer() - 1);
      indices.push_back(pad.fill && edge != input ? length.integer() : edge);
    }
    plan.then(op::Gather{axis}, Constant::integers(indices));
  }
  return true;
}

// Merges all axes but the last into one, for backends that can only multiply two matrices.
void addFlatMatMul(Plan& plan, const Constant& matrix, Integers shape) {
  plan.then(mergeAxes(shape, {shape.size() - 1, 1}));
  plan.then(op::MatMul(), matrix);
  shape.back() = matrix.shape[1];
  plan.then(mergeAxes(shape));
}

}  // namespace

std::vector<Plan> substitutesFor(const Step& step, const Plan& plan, bool gatherMayBecomeSlices) {
  const Step& input = plan.steps[step.inputs[0]];
  const Plan start(input.type, input.shape);
  std::vector<Plan> plans;
  const auto* operand =
      step.inputs.size() == 2 ? plan.steps[step.inputs[1]].as<Constant>() : nullptr;
  if (const auto* gather = step.as<op::Gather>(); gather != nullptr && operand != nullptr) {
    if (operand->type == ElementType::Int64)
      plans.emplace_back(start).then(*gather, Constant::list(ElementType::Int32, operand->values));
    // The other substitutes have already been tried with the original int64 indices.
    if (operand->type == ElementType::Int32) return plans;
    // Swap the axis with the last one or, if it is the last, with the one before it.
    const size_t last = input.shape.size() - 1;
    if (gather->axis != last || (last > 0 && !input.is<op::Transpose>())) {
      const size_t other = gather->axis != last ? last : last - 1;
      const op::Transpose swap{swapWithLast(std::min(gather->axis, other), input.shape.size())};
      Plan& swapped = plans.emplace_back(start);
      swapped.then(swap);
      swapped.then(op::Gather{other}, *operand);
      swapped.then(swap);
    }
    Integers positions(operand->values.size());
    std::ranges::transform(operand->values, positions.begin(), toInteger);
    if (gatherMayBecomeSlices && !addSlices(plans.emplace_back(start), gather->axis, positions))
      plans.pop_back();
  }
  if (const auto* product = step.as<op::MatMul>(); product != nullptr && !product->fromLeft) {
    const auto shape = integersOf(input.shape);
    // Above rank 4, the replacement has its own plan with fewer axes.
    if (operand != nullptr && shape && shape->size() > 2 && shape->size() <= 4)
      addFlatMatMul(plans.emplace_back(start), *operand, *shape);
  }
  if (const auto* sum = step.as<op::ReduceSum>(); sum != nullptr &&
                                                  sum->axis + 2 == input.shape.size() &&
                                                  input.shape[sum->axis].isConstant()) {
    const int64_t length = input.shape[sum->axis].integer();
    plans.emplace_back(start).then(
        op::MatMul{true},
        Constant{input.type, {1, length}, Numbers(static_cast<size_t>(length), 1)});
  }
  if (const auto* cast = step.as<op::Cast>(); cast != nullptr && cast->rounds && !cast->byFloor)
    plans.emplace_back(start).then(op::Cast{cast->to, true, true});
  if (const auto* length = step.as<op::Length>(); length != nullptr && !length->bySlice)
    plans.emplace_back(start).then(op::Length{length->axis, length->type, true});
  using By = op::AssertAtMost::By;
  if (const auto* check = step.as<op::AssertAtMost>();
      check != nullptr && check->by == By::ZeroStep) {
    for (const By by : {By::Reshape, By::Gather})
      plans.emplace_back(start).then(op::AssertAtMost{check->most, by});
  }
  if (const auto* lookup = step.as<op::Lookup>()) {
    // Max and Min change no value. They are there so that the gate can see the range.
    Plan& cast = plans.emplace_back(start);
    cast.then(op::Elementwise{"Max"},
              Constant::scalar(input.type, static_cast<double>(lookup->low)));
    cast.then(op::Elementwise{"Min"},
              Constant::scalar(input.type, static_cast<double>(lookup->high)));
    cast.then(op::Cast{lookup->type});
  }
  if (const auto* read = step.as<op::Parameter>(); read != nullptr && !read->bySlice)
    plans.emplace_back(start).then(op::Parameter{read->list, read->position, read->type, true});
  if (const auto* pad = step.as<op::Pad>()) {
    if (!addPadAsGather(plans.emplace_back(start), *pad)) plans.pop_back();
    if (pad->fill || std::ranges::max(pad->pads) <= 1) return plans;
    // One edge at a time.
    Plan& stepwise = plans.emplace_back(start);
    for (int64_t done = 0; done < std::ranges::max(pad->pads); ++done) {
      Integers pads = pad->pads;
      for (int64_t& count : pads) count = count > done ? 1 : 0;
      stepwise.then(op::Pad{pads});
    }
  }
  return plans;
}

}  // namespace resize_fix
