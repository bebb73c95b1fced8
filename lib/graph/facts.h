#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/graph/constant.h"
#include "lib/graph/relation.h"

namespace onnx {
class TypeProto;
}

namespace resize_fix {

struct Value;

// A number as far as it is known before the model runs: a constant, or a multiple of a symbol.
// A symbol stands for a size, so for a whole number.
struct Term {
  static constexpr int32_t kUnknown = -1;

  double factor = 1;
  int32_t symbol = kUnknown;  // 0 for a constant
  // True if the number depends on a dynamic dimension of the model's inputs. False if it is unknown
  // only because our inference cannot derive it.
  bool varies = false;

  static Term of(double constant) { return {constant, 0, false}; }
  static Term ofLength(int64_t length) { return of(static_cast<double>(length)); }

  [[nodiscard]] bool isConstant() const { return symbol == 0; }
  [[nodiscard]] bool isUnknown() const { return symbol == kUnknown; }
  [[nodiscard]] bool is(double constant) const { return isConstant() && factor == constant; }
  [[nodiscard]] int64_t integer() const { return toInteger(factor); }
  // True only if they are equal on every run.
  [[nodiscard]] bool equals(const Term& other) const {
    return !isUnknown() && symbol == other.symbol && factor == other.factor;
  }
};
using Terms = std::vector<Term>;

std::optional<Numbers> numbersOf(const Terms& terms);
std::optional<Integers> integersOf(const Terms& terms);
Terms termsOf(const Integers& integers);
// "[1,3,?,?]"
std::string describe(const Terms& terms);
std::string describe(const Numbers& numbers);

// Creates symbols, and tracks those that are derived from others: products, which a Reshape with -1
// needs, and sizes that result from strides and scales.
class Symbols {
 public:
  Term fresh(bool varies = false);
  Term multiply(const Term& left, const Term& right);
  // Unknown unless the divisor's symbols cancel.
  Term divide(const Term& dividend, const Term& divisor);
  // floor((length + plus) / over), of a size that is not constant. Equal formulas give equal
  // Terms.
  Term floorOf(Term length, int64_t plus = 0, int64_t over = 1);

  [[nodiscard]] Derivation derivationOf(const Term& length) const;
  // Returns nothing unless both sizes are dynamic and are derived from the same root.
  [[nodiscard]] std::optional<Relation> relate(const Term& from, const Term& to) const;

 private:
  using Primes = std::vector<int32_t>;
  [[nodiscard]] Primes primesOf(int32_t symbol) const;
  Term compose(double factor, const Primes& primes, bool varies);

  int32_t last_ = 0;
  std::map<Primes, int32_t> products_;
  std::map<int32_t, Primes> primes_;
  using Formula = std::pair<int32_t, Derivation::Link>;
  std::map<Formula, int32_t> derived_;
  std::map<int32_t, Formula> formulas_;
};

// What is known of a value, derived from the model's inputs and constants.
struct Facts {
  ElementType type = ElementType::Unknown;
  std::optional<Terms> shape{};
  // The contents, which are kept only for small tensors.
  std::optional<Terms> values{};
  // Set for a sequence, map or optional.
  std::shared_ptr<const onnx::TypeProto> container{};
  // If these facts rely on the declared shape of a custom operator's output, this is that output.
  const Value* record = nullptr;
  // onnx's inference rejects the inputs of the node that produces the value.
  bool isContradicted = false;

  static Facts of(const Constant& constant);

  [[nodiscard]] std::optional<Integers> staticShape() const {
    return shape ? integersOf(*shape) : std::nullopt;
  }
  [[nodiscard]] std::optional<int64_t> elementCount() const;
  [[nodiscard]] std::optional<Numbers> numbers() const {
    return values ? numbersOf(*values) : std::nullopt;
  }
  [[nodiscard]] std::optional<Integers> integers() const {
    return values ? integersOf(*values) : std::nullopt;
  }
  [[nodiscard]] std::optional<Constant> constant() const;
};

// One entry for each input of a node; null where the input is left out.
using InputFacts = std::vector<const Facts*>;

inline const Facts* factsAt(const InputFacts& inputs, size_t index) {
  return index < inputs.size() ? inputs[index] : nullptr;
}

// Counts a negative axis from the end. Nothing if it is out of range.
std::optional<size_t> resolveAxis(int64_t axis, size_t rank);

}  // namespace resize_fix
