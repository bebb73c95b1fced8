#include "lib/plan/substitutes.h"

namespace resize_fix {
namespace {

// Gathers the edges or, from one slab that is joined to the end of the axis, the fill.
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

}  // namespace

std::vector<Plan> substitutesFor(const Step& step, const Plan& plan, bool gatherMayBecomeSlices) {
  const Step& input = plan.steps[step.inputs[0]];
  const Plan start(input.type, input.shape);
  std::vector<Plan> plans;
  const auto* gather = step.as<op::Gather>();
  if (const auto* indices =
          gather != nullptr ? plan.steps[step.inputs[1]].as<Constant>() : nullptr) {
    if (const size_t last = input.shape.size() - 1; gather->axis != last) {
      const op::Transpose swap{swapWithLast(gather->axis, input.shape.size())};
      Plan& swapped = plans.emplace_back(start);
      swapped.then(swap);
      swapped.then(op::Gather{last}, *indices);
      swapped.then(swap);
    }
    Integers positions(indices->values.size());
    std::ranges::transform(indices->values, positions.begin(), toInteger);
    if (gatherMayBecomeSlices && !addSlices(plans.emplace_back(start), gather->axis, positions))
      plans.pop_back();
  }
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
