// Arithmetic on single Terms, rounded at each step as a runtime would round it.
#include <algorithm>
#include <cmath>
#include <map>

#include "lib/graph/fold.h"

namespace resize_fix {
namespace {

using Function = double (*)(double, double);

double truth(bool condition) {
  return condition ? 1 : 0;
}

// Unary operators ignore the second operand.
const std::map<std::string_view, Function>& functions() {
  static const std::map<std::string_view, Function> kFunctions = {
      {"Add", [](double a, double b) { return a + b; }},
      {"Sub", [](double a, double b) { return a - b; }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Div", [](double a, double b) { return b == 0 ? a * INFINITY : a / b; }},
      {"Mod", [](double a, double b) { return a >= 0 && b > 0 ? std::fmod(a, b) : NAN; }},
      {"Pow", [](double a, double b) { return std::pow(a, b); }},
      {"Min", [](double a, double b) { return std::min(a, b); }},
      {"Max", [](double a, double b) { return std::max(a, b); }},
      {"Equal", [](double a, double b) { return truth(a == b); }},
      {"Less", [](double a, double b) { return truth(a < b); }},
      {"Greater", [](double a, double b) { return truth(a > b); }},
      {"LessOrEqual", [](double a, double b) { return truth(a <= b); }},
      {"GreaterOrEqual", [](double a, double b) { return truth(a >= b); }},
      {"And", [](double a, double b) { return truth(a != 0 && b != 0); }},
      {"Or", [](double a, double b) { return truth(a != 0 || b != 0); }},
      {"Not", [](double a, double) { return truth(a == 0); }},
      {"Neg", [](double a, double) { return -a; }},
      {"Abs", [](double a, double) { return std::abs(a); }},
      {"Floor", [](double a, double) { return std::floor(a); }},
      {"Ceil", [](double a, double) { return std::ceil(a); }},
      {"Round", [](double a, double) { return std::nearbyint(a); }},
      {"Sqrt", [](double a, double) { return std::sqrt(a); }},
      {"Reciprocal", [](double a, double) { return a == 0 ? INFINITY : 1 / a; }},
      {"Cast", [](double a, double) { return a; }},
  };
  return kFunctions;
}

Term onSymbols(std::string_view op, const Term& left, const Term& right, Symbols& symbols) {
  if (op == "Mul") return symbols.multiply(left, right);
  if (op == "Div") return symbols.divide(left, right);
  if (op == "Cast" || op == "Floor" || op == "Ceil" || op == "Round") return left;
  if ((op == "Add" || op == "Sub") && right.is(0)) return left;
  if (op == "Add" && left.is(0)) return right;
  if (op == "Add" && left.symbol == right.symbol)
    return {left.factor + right.factor, left.symbol, left.varies};
  if (op == "Equal" && left.equals(right)) return Term::of(1);
  // Exporters compare a length with -1 before an Expand.
  if (op == "Equal" && !left.isUnknown() && right.isConstant() && right.factor < 0)
    return Term::of(0);
  return {};
}

// Unknown where the type would not hold the result exactly as we computed it.
Term stored(const Term& term, ElementType type) {
  if (term.isUnknown()) return term;
  if (!term.isConstant()) {
    // Only whole multiples are followed, since only they survive rounding for every length.
    const bool wide = type == ElementType::Int64 || type == ElementType::Int32 ||
                      type == ElementType::Float || type == ElementType::Double;
    return wide && term.factor >= 1 && term.factor == std::floor(term.factor) ? term : Term();
  }
  const double value = roundedTo(type, term.factor);
  const auto [lowest, highest] = rangeOf(type);
  if (isInteger(type) &&
      !(value >= std::max(lowest, -0x1p53) && value <= std::min(highest, 0x1p53)))
    return {};
  return Term::of(value);
}

}  // namespace

bool isElementwise(const Node& node) {
  return node.isStandard() && (functions().contains(node.op()) || node.is({"Where", "CastLike"}));
}

std::optional<Term> foldElement(const Node& node, const Terms& operands, ElementType type,
                                Symbols& symbols) {
  if (!isElementwise(node) || operands.empty()) return std::nullopt;
  if (node.is({"Where"})) {
    if (operands.size() != 3 || !operands[0].isConstant()) return Term();
    return operands[operands[0].factor != 0 ? 1 : 2];
  }
  const std::string_view op = node.is({"CastLike"}) ? std::string_view("Cast") : node.op();
  // Slice's "to the end" is beyond exact arithmetic, but a Cast to int64 only passes it on.
  if (op == "Cast" && type == ElementType::Int64 && operands[0].isConstant() &&
      std::abs(operands[0].factor) == 0x1p63)
    return operands[0];
  Term result = operands[0];
  for (size_t i = 1; i < std::max<size_t>(operands.size(), 2); ++i) {
    const Term next = i < operands.size() ? operands[i] : Term::of(0);
    const bool constant = result.isConstant() && next.isConstant();
    if (constant && isInteger(type) &&
        std::max(std::abs(result.factor), std::abs(next.factor)) > 0x1p53)
      return Term();
    result = stored(constant ? Term::of(functions().at(op)(result.factor, next.factor))
                             : onSymbols(op, result, next, symbols),
                    type);
  }
  return result;
}

}  // namespace resize_fix
