#include "lib/forms/number.h"

#include "lib/plan/expression.h"

namespace resize_fix {

Number Calculator::integer(int64_t value) {
  return {this, ElementType::Int64, static_cast<double>(value)};
}

Number Calculator::read(const Operation& operation) {
  const StepId step = plan_.add(operation, {0});
  return {this, plan_.steps[step].type, std::nullopt, step};
}

StepId Number::step() const {
  if (!known_) return step_;
  const auto [constant, isNew] = calculator_->constants_.try_emplace({type_, *known_});
  if (isNew) constant->second = calculator_->plan_.add(Constant::scalar(type_, *known_));
  return constant->second;
}

// Operations of one name are the same; those without are never shared.
Number Number::apply(const Operation& operation, const std::string& name,
                     const std::vector<Number>& operands) const {
  if (operands.front().known_ && operands.back().known_) {
    const auto scalarOf = [](const Number& number) {
      return Constant::scalar(number.type_, roundedTo(number.type_, number.known_.value_or(0)));
    };
    const Constant first = scalarOf(operands.front());
    const Constant last = scalarOf(operands.back());
    const auto result = name.empty() ? std::nullopt : computeExpression(operation, {&first, &last});
    if (result) return {calculator_, result->type, result->values[0]};
  }
  std::vector<StepId> inputs(operands.size());
  std::ranges::transform(operands, inputs.begin(), &Number::step);
  const auto [step, isNew] = calculator_->steps_.try_emplace({name, inputs});
  if (isNew || name.empty()) step->second = calculator_->plan_.add(operation, inputs);
  return {calculator_, calculator_->plan_.steps[step->second].type, std::nullopt, step->second};
}

Number Number::as(ElementType type) const {
  return type == type_ ? *this : apply(op::Cast{type}, nameOf(type), {*this});
}

Number Number::then(const Operation& operation) const {
  const auto* elementwise = std::get_if<op::Elementwise>(&operation);
  return apply(operation, std::string(elementwise != nullptr ? elementwise->name : ""), {*this});
}

Number Number::with(op::Elementwise operation, const Number& other) const {
  const std::string_view name = operation.name;
  if (((name == "Add" || name == "Sub") && other.known_ == 0) ||
      ((name == "Mul" || name == "Div") && other.known_ == 1))
    return *this;
  if ((name == "Add" && known_ == 0) || (name == "Mul" && known_ == 1)) return other;
  const auto isScalar = [&](const Number& number) {
    return number.known_ || calculator_->plan_.steps[number.step_].shape.empty();
  };
  if (name == "Mul" && (known_ == 0 || other.known_ == 0) && isScalar(*this) && isScalar(other))
    return like(0);
  return apply(operation, std::string(name), {*this, other});
}

Number Number::bounded(std::string_view name, const Number& bound) const {
  if (calculator_->opset_ >= 12 || isFloating(type_) || (known_ && bound.known_))
    return with({name}, bound);
  // Before opset 12, Min and Max take no integers.
  const Number passes = name == "Max" ? isBelow(bound) : bound.isBelow(*this);
  return *this + (bound - *this) * passes;
}

}  // namespace resize_fix
