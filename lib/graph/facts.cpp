#include "lib/graph/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "lib/support/limits.h"

namespace resize_fix {

std::optional<Numbers> numbersOf(const Terms& terms) {
  if (!std::ranges::all_of(terms, &Term::isConstant)) return std::nullopt;
  Numbers numbers(terms.size());
  std::ranges::transform(terms, numbers.begin(), &Term::factor);
  return numbers;
}

std::optional<Integers> integersOf(const Terms& terms) {
  if (!std::ranges::all_of(terms, &Term::isConstant)) return std::nullopt;
  Integers integers(terms.size());
  std::ranges::transform(terms, integers.begin(), &Term::integer);
  return integers;
}

Terms termsOf(const Integers& integers) {
  Terms terms(integers.size());
  std::ranges::transform(integers, terms.begin(), &Term::ofLength);
  return terms;
}

std::string describe(const Numbers& numbers) {
  Terms terms(numbers.size());
  std::ranges::transform(numbers, terms.begin(), Term::of);
  return describe(terms);
}

std::string describe(const Terms& terms) {
  std::string text = "[";
  for (const Term& term : terms) {
    if (text.size() > 1) text += ',';
    if (!term.isConstant()) {
      text += '?';
    } else if (term.factor == std::trunc(term.factor) && std::abs(term.factor) < 0x1p63) {
      text += std::to_string(term.integer());
    } else {
      text += fmt::format("{}", static_cast<float>(roundedTo(ElementType::Float, term.factor)));
    }
  }
  return text + ']';
}

Term Symbols::fresh(bool varies) {
  return {1, ++last_, varies};
}

Term Symbols::multiply(const Term& left, const Term& right) {
  if (left.isUnknown() || right.isUnknown()) return {};
  Primes primes;
  std::ranges::merge(primesOf(left.symbol), primesOf(right.symbol), std::back_inserter(primes));
  return compose(left.factor * right.factor, primes, left.varies || right.varies);
}

Term Symbols::divide(const Term& dividend, const Term& divisor) {
  if (dividend.isUnknown() || divisor.isUnknown() || divisor.factor == 0) return {};
  const Primes above = primesOf(dividend.symbol);
  const Primes below = primesOf(divisor.symbol);
  if (!std::ranges::includes(above, below)) return {};
  Primes primes;
  std::ranges::set_difference(above, below, std::back_inserter(primes));
  return compose(dividend.factor / divisor.factor, primes, dividend.varies);
}

Term Symbols::floorOf(Term length, int64_t plus, int64_t over) {
  constexpr int64_t kLargest = 1 << 24;
  constexpr size_t kMostLinks = 32;
  constexpr int64_t kFinestFraction = 256;
  const auto isWhole = [](double value) { return value == std::floor(value); };
  const auto fits = [&] {
    return length.factor > 0 && length.factor < kLargest && plus > -kLargest && plus < kLargest &&
           over > 0 && over < kLargest;
  };
  if (length.isUnknown() || !fits()) return {.varies = length.varies};
  if (isWhole(length.factor * kFinestFraction)) {
    length.factor *= kFinestFraction;
    plus *= kFinestFraction;
    over *= kFinestFraction;
  }
  // In lowest terms, and with nested floors as one, so that there is one way to write it.
  while (isWhole(length.factor)) {
    const int64_t common = std::gcd(length.integer(), over);
    length.factor /= static_cast<double>(common);
    plus = toInteger(std::floor(static_cast<double>(plus) / static_cast<double>(common)));
    over /= common;
    if (over == 1 && plus == 0) return length;
    const auto inner = formulas_.find(length.symbol);
    if (length.factor != 1 || inner == formulas_.end() || !fits()) break;
    const auto& [symbol, link] = inner->second;
    if (!isWhole(link.times)) break;
    length = {link.times, symbol, length.varies};
    plus = link.plus + plus * link.over;
    over *= link.over;
  }
  if (!fits() || derivationOf(length).links.size() > kMostLinks) return {.varies = length.varies};
  const auto [known, added] =
      derived_.try_emplace({length.symbol, {length.factor, plus, over}}, last_ + 1);
  if (added) formulas_.emplace(++last_, known->first);
  return {1, known->second, length.varies};
}

Derivation Symbols::derivationOf(const Term& length) const {
  Derivation derivation{length.symbol, {{length.factor}}};
  for (auto next = formulas_.find(length.symbol); next != formulas_.end();
       next = formulas_.find(derivation.root)) {
    derivation.root = next->second.first;
    derivation.links.insert(derivation.links.begin(), next->second.second);
  }
  return derivation;
}

std::optional<Relation> Symbols::relate(const Term& from, const Term& to) const {
  if (from.symbol <= 0 || to.symbol <= 0) return std::nullopt;
  Relation relation{derivationOf(from), derivationOf(to)};
  return relation.from.root == relation.to.root ? std::optional(relation) : std::nullopt;
}

Symbols::Primes Symbols::primesOf(int32_t symbol) const {
  if (symbol == 0) return {};
  const auto found = primes_.find(symbol);
  return found == primes_.end() ? Primes{symbol} : found->second;
}

Term Symbols::compose(double factor, const Primes& primes, bool varies) {
  if (primes.empty() || factor == 0) return Term::of(factor);
  if (primes.size() > limits::kRank || !std::isfinite(factor)) return {};
  if (primes.size() == 1) return {factor, primes[0], varies};
  const auto [product, added] = products_.try_emplace(primes, last_ + 1);
  if (added) primes_.emplace(++last_, primes);
  return {factor, product->second, varies};
}

Facts Facts::of(const Constant& constant) {
  Facts facts{.type = constant.type, .shape = termsOf(constant.shape)};
  if (std::ssize(constant.values) > limits::kFoldedElements) return facts;
  facts.values.emplace();
  for (const double value : constant.values)
    facts.values->push_back(Term::of(roundedTo(constant.type, value)));
  return facts;
}

std::optional<int64_t> Facts::elementCount() const {
  if (!shape) return std::nullopt;
  if (std::ranges::any_of(*shape, [](const Term& length) { return length.is(0); })) return 0;
  double count = 1;
  for (const Term& length : *shape) {
    if (!length.isConstant()) return std::nullopt;
    count *= length.factor;
  }
  return toInteger(count);
}

std::optional<Constant> Facts::constant() const {
  auto lengths = staticShape();
  auto elements = numbers();
  if (!lengths || !elements) return std::nullopt;
  return Constant{type, std::move(*lengths), std::move(*elements)};
}

std::optional<size_t> resolveAxis(int64_t axis, size_t rank) {
  const auto axes = static_cast<int64_t>(rank);
  if (axis < -axes || axis >= axes) return std::nullopt;
  return static_cast<size_t>(axis < 0 ? axis + axes : axis);
}

}  // namespace resize_fix
