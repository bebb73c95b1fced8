#include "lib/forms/number.h"

#include <fmt/format.h>

#include "lib/plan/expression.h"

namespace resize_fix {

Number Calculator::constant(ElementType type, double value) {
  return {this, type, value};
}

Number Calculator::read(const Operation& operation) {
  const auto isSame = [&](const Step& step) {
    const auto* length = std::get_if<op::Length>(&operation);
    const auto* parameter = std::get_if<op::Parameter>(&operation);
    if (const auto* other = step.as<op::Length>())
      return length != nullptr && length->axis == other->axis && length->type == other->type;
    const auto* other = step.as<op::Parameter>();
    return parameter != nullptr && other != nullptr && parameter->list == other->list &&
           parameter->position == other->position && parameter->type == other->type;
  };
  const auto step =
      static_cast<StepId>(std::ranges::find_if(plan_.steps, isSame) - plan_.steps.begin());
  if (step == plan_.steps.size()) plan_.add(operation, {0});
  return {this, plan_.steps[step].type, std::nullopt, step};
}

Number Calculator::tensor(Constant constant) {
  const ElementType type = constant.type;
  return {this, type, std::nullopt, plan_.add(std::move(constant))};
}

Number Calculator::input(const Resampler& node, size_t index) {
  const Resampler::Input& input = node.inputs[index];
  if (input.stored) return tensor(*input.stored);
  return {this, input.type, std::nullopt,
          index == 0 ? 0 : plan_.add(op::OtherInput{index, input.type, node.shapeOf(index)}, {0})};
}

Number Number::length(size_t axis, ElementType type) const {
  const Term length = shape().at(axis);
  if (length.isConstant()) return calculator_->constant(type, length.factor);
  return apply(op::Length{axis, type}, fmt::format("dimension {} {}", axis, nameOf(type)), {*this});
}

StepId Number::step() const {
  if (!known_) return step_;
  // -0 and 0 are one key. Which of them comes first depends on the order in which the compiler
  // evaluates operands, so both are written as 0.
  const double value = *known_ == 0 ? 0 : *known_;
  const auto [constant, isNew] = calculator_->constants_.try_emplace({type_, value});
  if (isNew) constant->second = calculator_->plan_.add(Constant::scalar(type_, value));
  return constant->second;
}

// Operations with the same name and operands share one Step. Those without a name are never shared.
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

Number Number::lookedUp(ElementType type, int64_t low, int64_t high) const {
  return apply(op::Lookup{type, low, high}, fmt::format("{} {} {}", nameOf(type), low, high),
               {*this});
}

Number Number::assertionAtMost(double most) const {
  const Number zero =
      apply(op::AssertAtMost{static_cast<int64_t>(most)}, fmt::format("at most {}", most), {*this});
  if (!zero.known_ && !calculator_->hiddenZero_) calculator_->hiddenZero_ = zero.step_;
  return zero;
}

Number Number::then(const Operation& operation) const {
  const auto* elementwise = std::get_if<op::Elementwise>(&operation);
  return apply(operation, std::string(elementwise != nullptr ? elementwise->name : ""), {*this});
}

Number Number::then(const Operation& operation, std::vector<Number> others) const {
  others.insert(others.begin(), *this);
  return apply(operation, "", others);
}

Number Number::counted() const {
  return as(ElementType::Int64).then(op::Range{calculator_->opset_ < 11});
}

Number Number::with(std::string_view name, const Number& other) const {
  if (((name == "Add" || name == "Sub") && other.known_ == 0) ||
      ((name == "Mul" || name == "Div") && other.known_ == 1))
    return *this;
  if ((name == "Add" && known_ == 0) || (name == "Mul" && known_ == 1)) return other;
  if (name == "Mul" && (known_ == 0) != (other.known_ == 0)) {
    // The result is zeros in the shape of the other operand. tract fails on a product with 0 whose
    // size it does not know.
    const Number& shaped = known_ == 0 ? other : *this;
    const bool isScalar = shaped.known_ || calculator_->plan_.steps[shaped.step_].shape.empty();
    return isScalar ? like(0) : shaped.with("Sub", shaped);
  }
  const auto hidden = calculator_->hiddenZero_;
  if ((name == "Mul" || name == "Div") && type_ == ElementType::Int32 && hidden &&
      known_.has_value() != other.known_.has_value()) {
    // tract treats a constant integer factor as a mask, and needs exponential time to merge masks.
    const Number zero(calculator_, type_, std::nullopt, *hidden);
    return known_ ? (*this + zero).with(name, other) : with(name, other + zero);
  }
  return apply(op::Elementwise{name}, std::string(name), {*this, other});
}

}  // namespace resize_fix
