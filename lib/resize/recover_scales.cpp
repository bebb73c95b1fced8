#include "lib/resize/recover_scales.h"

#include <algorithm>
#include <cmath>

#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// A scale inside the interval that takes `input` to `output`.
std::optional<double> scaleFor(const Interval& interval, double input, double output) {
  const auto gives = [&](double scale) {
    return scaledLength(input, roundedTo(ElementType::Float, scale)) == output;
  };
  if (const auto quarter = interval.snapped(); quarter && gives(*quarter)) return quarter;
  const Interval allowed{std::max(interval.low, output / input),
                         std::min(interval.high, (output + 0.999) / input)};
  if (!(allowed.low <= allowed.high)) return std::nullopt;
  const double simplest = allowed.simplest(output / input);
  return gives(simplest) ? simplest : scaleThatGives(toInteger(input), toInteger(output), simplest);
}

}  // namespace

Interval Interval::around(double stored, double halfStep) {
  // A value exactly half a step away, as 1 is for scales up to 2, may have been rounded either way.
  const double reach = std::abs(halfStep) * 1.0001 + std::abs(stored) * 2e-7;
  return {stored - reach, stored + reach};
}

std::optional<double> Interval::snapped() const {
  const double middle = (low + high) / 2;
  const double quarter = std::round(middle * 4) / 4 + 0.0;
  const bool alone = !holds(quarter - 0.25) && !holds(quarter + 0.25);
  const bool stored = std::abs(quarter - middle) <= std::abs(middle) * 2e-7;
  return holds(quarter) && (alone || stored) ? std::optional(quarter) : std::nullopt;
}

std::optional<double> Interval::fractionWith(std::initializer_list<int> denominators) const {
  for (const int denominator : denominators) {
    const double nearest = std::round((low + high) / 2 * denominator) / denominator;
    if (holds(nearest)) return nearest;
  }
  return std::nullopt;
}

std::optional<double> Interval::plainest() const {
  return fractionWith({1, 2, 4, 3, 5, 8, 10, 6});
}

double Interval::simplest(std::optional<double> favourite) const {
  if (const auto plain = plainest()) return *plain;
  if (favourite && holds(*favourite)) return *favourite;
  return fractionWith({7, 16, 20, 9, 32, 100, 1000}).value_or((low + high) / 2);
}

Recovered recover(const Site& site, const std::vector<Interval>& intervals, bool areScales) {
  const Facts* data = site.facts(0);
  const Terms shape = areScales && data != nullptr ? data->shape.value_or(Terms()) : Terms();
  auto axes = listedAxes(site.node, shape.size()).value_or(std::vector<size_t>());
  if (axes.size() != intervals.size()) axes.clear();
  const Evidence evidence(site, true);

  Recovered recovered;
  for (size_t i = 0; i < intervals.size(); ++i) {
    const Interval& interval = intervals[i];
    std::optional<double> value = interval.low == interval.high ? interval.low : interval.snapped();
    const auto expected = !axes.empty() && interval.low != interval.high
                              ? evidence.fixedLength(axes[i])
                              : std::nullopt;
    if (expected && shape[axes[i]].isConstant() && shape[axes[i]].factor >= 1) {
      if (const auto confirmed =
              scaleFor(interval, shape[axes[i]].factor, expected->length.factor)) {
        value = confirmed;
        recovered.evidence = "which gives " + expected->source;
      }
    }
    recovered.guessed |= !value;
    recovered.values.push_back(value.value_or(interval.simplest()));
  }
  if (recovered.guessed) {
    recovered.evidence = "the simplest values that round alike, though no shape confirms them";
  } else if (recovered.evidence.empty()) {
    recovered.evidence = "the only multiples of 1/4 within half a step";
  }
  return recovered;
}

Recovered recoverRounded(const Site& site, const Numbers& numbers, ElementType type,
                         bool areScales) {
  const int digits = type == ElementType::Float16 ? 11 : 8;
  std::vector<Interval> intervals;
  Recovered plain{{}, false, "the plain fractions that round to them"};
  for (const double number : numbers) {
    const double halfStep = std::isnormal(number) ? std::ldexp(1, std::ilogb(number) - digits) : 0;
    intervals.push_back(Interval::around(number, halfStep));
    // From 16 up, too many numbers are that near to such a fraction.
    const bool isTelling = type == ElementType::Float16 && std::abs(number) < 16;
    plain.values.push_back(isTelling ? intervals.back().plainest().value_or(number) : number);
  }
  const auto isContradicted = [&](const Numbers& scales) {
    Terms terms(scales.size());
    std::ranges::transform(scales, terms.begin(), Term::of);
    const auto reading = areScales ? readWith(site, terms, false) : std::nullopt;
    return reading && reading->isRunnable() && Evidence(site, true).contradicts(*reading);
  };
  if (!isContradicted(plain.values)) return plain;
  if (!isContradicted(numbers)) return {numbers, false, ""};
  Recovered shown = recover(site, intervals, true);
  return shown.guessed ? plain : shown;
}

}  // namespace resize_fix
