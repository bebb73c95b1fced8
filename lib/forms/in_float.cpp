//   Resize(uint8)  ->  Cast(any other replacement(Cast(x)))
//
// For backends that take a type only in a Cast.

#include "lib/forms/forms.h"

namespace resize_fix {

bool fitsInFloat(ElementType type) {
  return isInteger(type) ? rangeOf(type).second <= UINT16_MAX
                         : type == ElementType::BFloat16 || type == ElementType::Bool;
}

Variants inFloat(const Problem& problem, const std::function<Variants(const Problem&)>& form) {
  const Resize& resize = problem.resize;
  Problem floats = problem;
  floats.resize.type = ElementType::Float;
  floats.resize.kernel.extrapolation =
      static_cast<float>(roundedTo(resize.type, resize.kernel.extrapolation));
  Variants variants = form(floats);
  for (Plan& inner : variants.plans) {
    Plan plan = Plan::startOf(resize);
    plan.then(op::Cast{ElementType::Float});
    plan.append(inner);
    plan.then(op::Cast{resize.type, isInteger(resize.type) && resize.kernel.mode != Mode::Nearest});
    plan.action = inner.action + ", in floating point";
    inner = std::move(plan);
  }
  return variants;
}

}  // namespace resize_fix
