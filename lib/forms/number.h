#pragma once

#include <map>

#include "lib/plan/plan.h"

// Arithmetic that the graph does at run time, written as ordinary C++ expressions.
namespace resize_fix {

class Number;

// Adds the operations of Numbers to a plan. It adds each operation only once, and adds none for a
// value that is already known.
class Calculator {
 public:
  Calculator(Plan& plan, int opset) : plan_(plan), opset_(opset) {}

  Number constant(ElementType type, double value);
  // Adds an operation that reads the node's input or its parameters.
  Number read(const Operation& operation);
  Number tensor(Constant constant);
  // One input of a resampler. It is a constant if its values are known from the file.
  Number input(const Resampler& node, size_t index);

 private:
  friend class Number;
  Plan& plan_;
  int opset_;
  // The result of an assertion: an int32 0 that a backend cannot fold into a constant.
  std::optional<StepId> hiddenZero_;
  std::map<std::pair<ElementType, double>, StepId> constants_;
  std::map<std::pair<std::string, std::vector<StepId>>, StepId> steps_;
};

// A scalar or a tensor, such as one number for each output or tap. In an expression with a Number,
// a plain double takes the type of that Number.
class Number {
 public:
  // The Step that computes this Number. For a known value, this call adds the Step to the plan.
  [[nodiscard]] StepId step() const;
  [[nodiscard]] std::optional<double> known() const { return known_; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Terms shape() const {
    return known_ ? Terms() : calculator_->plan_.steps[step_].shape;
  }
  [[nodiscard]] Calculator& calculator() const { return *calculator_; }
  // The dimension of one of its axes, which is known if that is static.
  [[nodiscard]] Number length(size_t axis, ElementType type = ElementType::Int64) const;
  [[nodiscard]] Number like(double value) const { return {calculator_, type_, value}; }

  [[nodiscard]] Number as(ElementType type) const;
  // Converts an integer from `low` to `high` to a floating-point type: see op::Lookup.
  [[nodiscard]] Number lookedUp(ElementType type, int64_t low, int64_t high) const;
  // The same number. The run fails if it is above `most`.
  [[nodiscard]] Number assertedAtMost(double most) const { return *this + assertionAtMost(most); }
  // The assertion that assertedAtMost() adds. Its value is 0.
  [[nodiscard]] Number assertionAtMost(double most) const;
  [[nodiscard]] Number then(const Operation& operation) const;
  // An operation that has further inputs.
  [[nodiscard]] Number then(const Operation& operation, std::vector<Number> others) const;
  // 0, 1, ..., n - 1, where n is this Number.
  [[nodiscard]] Number counted() const;
  [[nodiscard]] Number with(std::string_view name, const Number& other) const;
  [[nodiscard]] Number atLeast(const Number& low) const { return with("Max", low); }
  [[nodiscard]] Number atMost(const Number& high) const { return with("Min", high); }
  [[nodiscard]] Number atLeast(double low) const { return atLeast(like(low)); }
  [[nodiscard]] Number atMost(double high) const { return atMost(like(high)); }
  [[nodiscard]] Number floor() const { return then(op::Elementwise{"Floor"}); }
  // The absolute value, without Abs. OpenVINO removes an Abs if it can compute the input and that
  // input is above -1.
  [[nodiscard]] Number magnitude() const { return atLeast(0 - *this); }
  // The result is 1 or 0, in the type of this Number.
  [[nodiscard]] Number isBelow(const Number& other) const { return with("Less", other).as(type_); }
  [[nodiscard]] Number isAbove(double other) const { return like(other).isBelow(*this); }

  // clang-format off
  friend Number operator+(const Number& a, const Number& b) { return a.with("Add", b); }
  friend Number operator-(const Number& a, const Number& b) { return a.with("Sub", b); }
  friend Number operator*(const Number& a, const Number& b) { return a.with("Mul", b); }
  friend Number operator/(const Number& a, const Number& b) { return a.with("Div", b); }
  friend Number operator+(const Number& a, double b) { return a + a.like(b); }
  friend Number operator-(const Number& a, double b) { return a - a.like(b); }
  friend Number operator*(const Number& a, double b) { return a * a.like(b); }
  friend Number operator/(const Number& a, double b) { return a / a.like(b); }
  friend Number operator-(double a, const Number& b) { return b.like(a) - b; }
  // clang-format on

 private:
  friend class Calculator;
  Number(Calculator* calculator, ElementType type, std::optional<double> known, StepId step = 0)
      : calculator_(calculator), type_(type), known_(known), step_(step) {}
  [[nodiscard]] Number apply(const Operation& operation, const std::string& name,
                             const std::vector<Number>& operands) const;

  Calculator* calculator_;
  ElementType type_;
  std::optional<double> known_;
  StepId step_;
};

}  // namespace resize_fix
