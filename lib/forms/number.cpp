#include "lib/forms/number.h"

#include <cmath>

#include "lib/plan/expression.h"

namespace resize_fix {
namespace {

// A length times such a factor needs no care.
bool isSmall(const Number& factor) {
  constexpr double kLargest = 32;
  return std::abs(factor.known().value_or(INFINITY)) <= kLargest;
}

}  // namespace

Number Calculator::constant(ElementType type, double value) {
  return {this, type, value};
}

Number Calculator::read(const Operation& operation) {
  const auto isSame = [&](const Step& step) {
    const auto* length = std::get_if<op::Length>(&operation);
    const auto* parameter = std::get_if<op::Parameter>(&operation);
    if (const auto* other = step.as<op::Length>())
      return length != nullptr && length->axis == other->axis;
    const auto* other = step.as<op::Parameter>();
    return parameter != nullptr && other != nullptr && parameter->list == other->list &&
           parameter->position == other->position;
  };
  const auto step =
      static_cast<StepId>(std::ranges::find_if(plan_.steps, isSame) - plan_.steps.begin());
  if (step == plan_.steps.size()) plan_.add(operation, {0});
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

Number Number::counted() const {
  return as(ElementType::Int64).then(op::Range{calculator_->opset_ < 11});
}

Number Number::with(std::string_view name, const Number& other) const {
  if (((name == "Add" || name == "Sub") && other.known_ == 0) ||
      ((name == "Mul" || name == "Div") && other.known_ == 1))
    return *this;
  if ((name == "Add" && known_ == 0) || (name == "Mul" && known_ == 1)) return other;
  if (name == "Mul" && (known_ == 0) != (other.known_ == 0)) {
    // Zeros of the other's shape. tract fails on a product with 0 whose length it does not know.
    const Number& shaped = known_ == 0 ? other : *this;
    const bool isScalar = shaped.known_ || calculator_->plan_.steps[shaped.step_].shape.empty();
    return isScalar ? like(0) : shaped.with("Sub", shaped);
  }
  return apply(op::Elementwise{name}, std::string(name), {*this, other});
}

Number Number::bounded(std::string_view name, const Number& bound) const {
  if (calculator_->opset_ >= 12 || isFloating(type_) || (known_ && bound.known_))
    return with(name, bound);
  // Before opset 12, Min and Max take no integers.
  const Number passes = name == "Max" ? isBelow(bound) : bound.isBelow(*this);
  return *this + (bound - *this) * passes;
}

Number differenceOfProducts(const Number& a, const Number& b, const Number& c, const Number& d) {
  if (isSmall(a) && isSmall(d)) return a * b - c * d;
  // Long multiplication, with two digits a number.
  constexpr double kBase = 2048;
  const auto digitsOf = [](const Number& number) {
    const Number high = number / kBase;
    return std::pair(high, number - high * kBase);
  };
  const auto times = [](const Number& left, const Number& right) {
    return left.known() == 0 || right.known() == 0 ? left.like(0) : left * right;
  };
  const auto [a1, a0] = digitsOf(a);
  const auto [b1, b0] = digitsOf(b);
  const auto [c1, c0] = digitsOf(c);
  const auto [d1, d0] = digitsOf(d);
  const Number top = times(a1, b1) - times(c1, d1);
  const Number middle = times(a1, b0) - times(c1, d0) + times(a0, b1) - times(c0, d1);
  return (top * kBase + middle) * kBase + (times(a0, b0) - times(c0, d0));
}

Division divideProduct(const Number& times, const Number& along, const Number& plus,
                       const Number& over) {
  if (isSmall(times)) {
    const Number sum = along * times + plus;
    const Number quotient = sum / over;
    return {quotient, sum - quotient * over};
  }
  // Floats come within 1 of the quotient, and the remainder shows which way.
  constexpr ElementType kFloat = ElementType::Float;
  const Number guess = ((along.as(kFloat) * times.as(kFloat) + plus.as(kFloat)) / over.as(kFloat))

                           .then(op::Elementwise{"Floor"})
                           .as(ElementType::Int32);
  const Number rest = differenceOfProducts(times, along, guess, over) + plus;
  const Number correction = (over - 1).isBelow(rest) - rest.isBelow(rest.like(0));
  return {guess + correction, rest - correction * over};
}

}  // namespace resize_fix
