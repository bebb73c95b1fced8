#include "lib/resize/recover_scales.h"

#include <algorithm>
#include <cmath>

#include "lib/resize/confirm.h"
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

Recovered recover(const Graph& graph, const Node& node, const std::vector<Interval>& intervals,
                  bool areScales) {
  const Facts* data = factsAt(graph.inputFacts(node), 0);
  const Terms shape = areScales && data != nullptr ? data->shape.value_or(Terms()) : Terms();
  auto axes = listedAxes(node, shape.size()).value_or(std::vector<size_t>());
  if (axes.size() != intervals.size()) axes.clear();
  const Evidence evidence(graph, node, true);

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
    recovered.evidence = "the only multiples of 1/4 within half a quantization step";
  }
  return recovered;
}

Recovered recoverRounded(const Graph& graph, const Node& node, const Numbers& numbers,
                         ElementType type, bool areScales) {
  const int digits = type == ElementType::Float16 ? 11 : 8;
  std::vector<Interval> intervals;
  Recovered plain{{}, false, "the plain fractions that round to them"};
  for (const double number : numbers) {
    const double halfStep = std::isnormal(number) ? std::ldexp(1, std::ilogb(number) - digits) : 0;
    intervals.push_back(Interval::around(number, halfStep));
    // From 16 up, too many numbers are close to a simple fraction by chance.
    const bool isTelling = type == ElementType::Float16 && std::abs(number) < 16;
    plain.values.push_back(isTelling ? intervals.back().plainest().value_or(number) : number);
  }
  const auto isContradicted = [&](const Numbers& scales) {
    Terms terms(scales.size());
    std::ranges::transform(scales, terms.begin(), Term::of);
    const auto reading = areScales ? readWith(graph, node, terms, false) : std::nullopt;
    return reading && reading->isRunnable() && contradicts(Evidence(graph, node, true), *reading);
  };
  if (!isContradicted(plain.values)) return plain;
  if (!isContradicted(numbers)) return {numbers, false, ""};
  Recovered shown = recover(graph, node, intervals, true);
  return shown.guessed ? plain : shown;
}

}  // namespace resize_fix
