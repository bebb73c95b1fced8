#pragma once

#include <map>

#include "lib/plan/plan.h"

// Arithmetic that the graph does when it runs, written as arithmetic.
namespace resize_fix {

class Number;

// Adds the steps of Numbers to a plan: each once, and none for what is known already.
class Calculator {
 public:
  Calculator(Plan& plan, int opset) : plan_(plan), opset_(opset) {}

  Number constant(ElementType type, double value);
  // A step that reads the node's input or its parameters.
  Number read(const Operation& operation);
  Number tensor(Constant constant);
  // One input of a resampler, which is a constant if the file decides it.
  Number input(const Resampler& node, size_t index);

 private:
  friend class Number;
  Plan& plan_;
  int opset_;
  // The result of an assertion: an int32 0 that a backend cannot take for a constant.
  std::optional<StepId> hiddenZero_;
  std::map<std::pair<ElementType, double>, StepId> constants_;
  std::map<std::pair<std::string, std::vector<StepId>>, StepId> steps_;
};

// A scalar or a tensor, such as one number for each output or tap. A plain double beside one takes
// its type.
class Number {
 public:
  // Its step, which a known number gets only now.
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
  // For an integer that lies from `low` to `high`, and a floating type.
  [[nodiscard]] Number lookedUp(ElementType type, int64_t low, int64_t high) const;
  // The same number. The run fails if it is above `most`.
  [[nodiscard]] Number assertedAtMost(double most) const { return *this + assertionAtMost(most); }
  // The 0 that is added for that.
  [[nodiscard]] Number assertionAtMost(double most) const;
  [[nodiscard]] Number then(const Operation& operation) const;
  // An operation that has further inputs.
  [[nodiscard]] Number then(const Operation& operation, std::vector<Number> others) const;
  // 0, 1, ... up to below it.
  [[nodiscard]] Number counted() const;
  [[nodiscard]] Number with(std::string_view name, const Number& other) const;
  [[nodiscard]] Number atLeast(const Number& low) const { return with("Max", low); }
  [[nodiscard]] Number atMost(const Number& high) const { return with("Min", high); }
  [[nodiscard]] Number atLeast(double low) const { return atLeast(like(low)); }
  [[nodiscard]] Number atMost(double high) const { return atMost(like(high)); }
  [[nodiscard]] Number floor() const { return then(op::Elementwise{"Floor"}); }
  // OpenVINO removes an Abs whose input it can compute, if that lies above -1.
  [[nodiscard]] Number magnitude() const { return atLeast(0 - *this); }
  // 1 or 0, of its own type.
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
