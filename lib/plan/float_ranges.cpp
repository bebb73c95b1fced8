#include "lib/plan/float_ranges.h"

#include <cmath>

namespace resize_fix {
namespace {

// float16 holds every whole number up to this one.
constexpr Bounds kSmall{-2048, 2048};
constexpr Bounds kUnbounded{-HUGE_VAL, HUGE_VAL};

Bounds productOf(const Bounds& left, const Bounds& right) {
  const auto times = [](double a, double b) { return a == 0 || b == 0 ? 0 : a * b; };
  const auto [low, high] =
      std::ranges::minmax({times(left.low, right.low), times(left.low, right.high),
                           times(left.high, right.low), times(left.high, right.high)});
  return {low, high};
}

Bounds boundsAfter(std::string_view name, const Bounds& left, const Bounds& right) {
  if (name == "Add") return {left.low + right.low, left.high + right.high};
  if (name == "Sub") return {left.low - right.high, left.high - right.low};
  if (name == "Mul") return productOf(left, right);
  if (name == "Div" && (right.low > 0 || right.high < 0))
    return productOf(left, {1 / right.high, 1 / right.low});
  if (name == "Min") return {std::min(left.low, right.low), std::min(left.high, right.high)};
  if (name == "Max") return {std::max(left.low, right.low), std::max(left.high, right.high)};
  if (name == "Relu") return {std::max(left.low, 0.0), std::max(left.high, 0.0)};
  if (name == "Floor" || name == "Ceil") return left;
  return name == "Less" || name == "Equal" ? Bounds{0, 1} : kUnbounded;
}

// For a step that does not carry data. `earlier` holds the bounds of the steps before it.
Bounds boundsOfNumber(const Step& step, const std::vector<Bounds>& earlier) {
  if (const auto* constant = step.as<Constant>()) {
    if (constant->values.empty()) return {};
    const auto [low, high] = std::ranges::minmax(constant->values);
    return {low, high};
  }
  if (const auto* lookup = step.as<op::Lookup>())
    return {static_cast<double>(lookup->low), static_cast<double>(lookup->high)};
  const Bounds& first = earlier[step.inputs[0]];
  if (const auto* elementwise = step.as<op::Elementwise>())
    return boundsAfter(elementwise->name, first, earlier[step.inputs.back()]);
  return step.is<op::Cast, op::Reshape, op::ReduceMean>() ? first : kUnbounded;
}

}  // namespace

bool keepsFloatsSmall(const Plan& plan) {
  std::vector<Bounds> bounds{kUnbounded};
  const std::vector<bool> isData = plan.carriesData();
  for (StepId id = 1; id < plan.steps.size(); ++id) {
    const Step& step = plan.steps[id];
    Bounds own = isData[id] ? kUnbounded : boundsOfNumber(step, bounds);
    if (std::isnan(own.low) || std::isnan(own.high)) own = kUnbounded;
    if (!isFloating(step.type)) {
      own = {std::floor(own.low), std::ceil(own.high)};
    } else if (!isData[id] && !step.is<Constant>() && own.beyond(kSmall) > 0) {
      return false;
    }
    bounds.push_back(own);
  }
  return true;
}

}  // namespace resize_fix
