// Arithmetic on single Terms, rounded after each operation as a runtime would round it.
#include <algorithm>
#include <cmath>
#include <map>

#include "lib/analysis/fold.h"

namespace resize_fix {
namespace {

// From this magnitude on, a double cannot represent every integer.
constexpr double kInexact = 0x1p53;

using Function = double (*)(double, double);

double truth(bool condition) {
  return condition ? 1 : 0;
}

double quotient(double a, double b) {
  return b == 0 ? a * std::copysign(INFINITY, b) : a / b;
}

// Unary operators ignore the second operand.
const std::map<std::string_view, Function>& functions() {
  static const std::map<std::string_view, Function> kFunctions = {
      {"Add", [](double a, double b) { return a + b; }},
      {"Sub", [](double a, double b) { return a - b; }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Div", quotient},
      {"Mod", [](double a, double b) { return std::fmod(a, b); }},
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
      {"Reciprocal", [](double a, double) { return quotient(1, a); }},
      {"Cast", [](double a, double) { return a; }},
  };
  return kFunctions;
}

bool fits(ElementType type, double value) {
  return roundedTo(type, value) == value;
}

// Unknown where runtimes may differ from each other, or from arithmetic in double.
Term onConstants(std::string_view op, double a, double b, ElementType type) {
  const double result = functions().at(op)(a, b);
  if (op == "Mod" && (a < 0 || b <= 0)) return {};
  if ((op == "Min" || op == "Max") && std::isunordered(a, b)) return {};
  // Libraries round a power differently, unless it comes out exact.
  if (op == "Pow" && !fits(type == ElementType::Double ? ElementType::Float : type, result))
    return {};
  // ONNX Runtime computes these in float32, and does not round between two such nodes.
  if ((type == ElementType::Float16 || type == ElementType::BFloat16) &&
      !fits(op == "Cast" ? ElementType::Float : type, result))
    return {};
  return Term::of(result);
}

Term onSymbols(std::string_view op, const Term& left, const Term& right, ElementType type,
               Symbols& symbols) {
  // With more digits, a product such as 3 x 0.333... would look whole once we had rounded it.
  if (!fits(ElementType::Float, left.factor) || !fits(ElementType::Float, right.factor)) return {};
  if (op == "Mul") return symbols.multiply(left, right);
  const bool isWhole = left.factor == std::floor(left.factor);
  if (op == "Div" && isInteger(type) && right.isConstant())
    return symbols.floorOf(left, 0, right.integer());
  if (op == "Div") return symbols.divide(left, right);
  if (op == "Floor" || (op == "Cast" && isInteger(type))) return symbols.floorOf(left);
  if (op == "Cast" || (isWhole && (op == "Ceil" || op == "Round"))) return left;
  if ((op == "Add" || op == "Sub") && right.is(0)) return left;
  if (op == "Add" && left.isConstant()) return onSymbols(op, right, left, type, symbols);
  if ((op == "Add" || op == "Sub") && isWhole && right.isConstant() &&
      right.factor == std::floor(right.factor)) {
    const Term sum = symbols.floorOf(left, op == "Add" ? right.integer() : -right.integer());
    // A symbol is never negative.
    return symbols.derivationOf(sum).at(1) >= 0 ? sum : Term();
  }
  if (op == "Add" && left.symbol == right.symbol)
    return {left.factor + right.factor, left.symbol, left.varies};
  if (op == "Equal" && left.equals(right)) return Term::of(1);
  // Exporters compare a size with -1 before an Expand.
  if (op == "Equal" && !left.isUnknown() && right.isConstant() && right.factor < 0)
    return Term::of(0);
  return {};
}

}  // namespace

Term storedAs(const Term& term, ElementType type) {
  if (term.isUnknown()) return term;
  if (!term.isConstant()) {
    // A multiple of a symbol is tracked only if rounding cannot change it (in floats, halves and
    // quarters are allowed too), and only if the type can still hold it for a size of some
    // thousands.
    const bool wide = type == ElementType::Int64 || type == ElementType::Double;
    const bool narrow = type == ElementType::Int32 || type == ElementType::Float;
    const double largest = wide ? 0x1p24 : narrow ? 0x1p12 : 0;
    double whole = term.factor;
    for (int bits = 0; bits < 8 && isFloating(type) && whole != std::floor(whole); ++bits)
      whole *= 2;
    return whole >= 1 && whole <= largest && whole == std::floor(whole) ? term : Term();
  }
  const double value = roundedTo(type, term.factor);
  const auto [lowest, highest] = rangeOf(type);
  if (!isInteger(type)) return Term::of(value);
  // Adding 0 turns -0 into 0.
  return value >= lowest && value <= highest && std::abs(value) < kInexact ? Term::of(value + 0.0)
                                                                           : Term();
}

bool isElementwise(const Node& node) {
  return node.isStandard() && (functions().contains(node.op()) || node.is({"Where", "CastLike"}));
}

Term foldElement(const Node& node, const InputFacts& inputs, const Terms& operands,
                 ElementType type, Symbols& symbols) {
  if (node.is({"Where"})) {
    if (operands.size() != 3 || !operands[0].isConstant()) return {};
    return operands[operands[0].factor != 0 ? 1 : 2];
  }
  const std::string_view op = node.is({"CastLike"}) ? std::string_view("Cast") : node.op();
  // These only pass a value on, even Slice's "to the end".
  if ((op == "Cast" && inputs[0]->type == type) ||
      (node.is({"Min", "Max"}) && operands.size() == 1))
    return operands[0];
  for (size_t i = 0; i < operands.size(); ++i) {
    if (isInteger(inputs[i]->type) && std::abs(operands[i].factor) >= kInexact) return {};
  }
  Term result = operands[0];
  for (size_t i = 1; i < std::max<size_t>(operands.size(), 2); ++i) {
    const Term next = i < operands.size() ? operands[i] : Term::of(0);
    result = storedAs(result.isConstant() && next.isConstant()
                          ? onConstants(op, result.factor, next.factor, type)
                          : onSymbols(op, result, next, type, symbols),
                      type);
  }
  return result;
}

}  // namespace resize_fix
