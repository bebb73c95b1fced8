#include "lib/plan/expression.h"

#include <cmath>
#include <numeric>

#include "lib/support/limits.h"

namespace resize_fix {

namespace {

double compute(std::string_view name, double a, double b) {
  if (name == "Add" || name == "Sub") return name == "Add" ? a + b : a - b;
  if (name == "Mul" || name == "Div") return name == "Mul" ? a * b : a / b;
  if (name == "Min" || name == "Max") return name == "Min" ? std::min(a, b) : std::max(a, b);
  return name == "Abs" ? std::abs(a) : static_cast<double>(a == b);
}

}  // namespace

std::optional<Constant> computeExpression(const Step& step,
                                          const std::vector<const Constant*>& inputs) {
  const Constant& left = *inputs.front();
  const Constant& right = *inputs.back();
  Constant result = left.shape.size() >= right.shape.size() ? left : right;
  Numbers& values = result.values;
  if (const auto* elementwise = step.as<op::Elementwise>()) {
    const bool broadcasts = left.shape.empty() || right.shape.empty() || left.shape == right.shape;
    if (!broadcasts || left.type != right.type) return std::nullopt;

    for (size_t i = 0; i < values.size(); ++i)
      values[i] = compute(elementwise->name, left.values[left.shape.empty() ? 0 : i],
                          right.values[right.shape.empty() ? 0 : i]);
    if (elementwise->name == "Equal") result.type = ElementType::Bool;
  } else if (const auto* cast = step.as<op::Cast>(); cast != nullptr && !cast->rounds) {
    result.type = cast->to;
  } else if (const auto* dequantize = step.as<op::Dequantize>()) {
    result.type = ElementType::Float;
    for (double& value : values) value = dequantize->grid.dequantize(value);
  } else if (const auto* reshape = step.as<op::Reshape>()) {
    result.shape = reshape->shape;
    std::ranges::replace(result.shape, -1, std::ssize(values));
  } else if (step.is<op::Range>() && left.shape.empty() &&
             left.values[0] <= limits::kTableEntries) {
    result = Constant::list(left.type, Numbers(static_cast<size_t>(std::max(left.values[0], 0.0))));
    std::iota(values.begin(), values.end(), 0.0);
  } else {
    return std::nullopt;
  }
  for (double& value : values)
    value = result.type == ElementType::Float ? static_cast<float>(value)
                                              : roundedTo(result.type, value);
  return result;
}

}  // namespace resize_fix
