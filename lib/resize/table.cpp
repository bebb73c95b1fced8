#include "lib/resize/table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/graph/constant.h"

namespace resize_fix {
namespace {

__extension__ using Wide = __int128;

Wide floorDivide(Wide numerator, Wide denominator) {
  // Nearly all operands fit in 32 bits, where division is faster.
  const auto isSmall = [](Wide value) { return value > INT32_MIN && value <= INT32_MAX; };
  const Wide quotient = isSmall(numerator) && isSmall(denominator)
                            ? static_cast<int32_t>(numerator) / static_cast<int32_t>(denominator)
                            : numerator / denominator;
  return quotient * denominator > numerator ? quotient - 1 : quotient;
}

double cubicWeight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

Ratio valueOf(float scale) {
  const int shift = std::max(0, 23 - std::ilogb(scale));
  return Ratio::of(static_cast<int64_t>(std::ldexp(scale, shift)), int64_t{1} << shift);
}

// The fraction with the least denominator strictly between a/b and c/d, by continued fractions.
Ratio simplestBetween(int64_t a, int64_t b, int64_t c, int64_t d) {
  const int64_t whole = a / b;
  if (Wide{whole + 1} * d < c) return {whole + 1, 1};
  const Ratio rest = simplestBetween(d, c - whole * d, b, a - whole * b);
  return {whole * rest.numerator + rest.denominator, rest.numerator};
}

bool isPowerOfTwo(const Ratio& ratio) {
  return std::has_single_bit(static_cast<uint64_t>(ratio.numerator)) &&
         std::has_single_bit(static_cast<uint64_t>(ratio.denominator));
}

}  // namespace

struct Table::Coordinate {
  Wide numerator;
  Wide denominator;
};

Ratio Ratio::of(int64_t numerator, int64_t denominator) {
  const int64_t common = std::gcd(numerator, denominator);
  return {numerator / common, denominator / common};
}

Ratio Ratio::of(float scale) {
  if (scale == std::floor(scale) || scale == std::ldexp(1.0F, std::ilogb(scale)))
    return valueOf(scale);
  // Every number within half a ULP of the scale rounds to the scale.
  const int shift = 24 - std::ilogb(scale);
  const auto halves = static_cast<int64_t>(std::ldexp(scale, shift));
  return simplestBetween(halves - 1, int64_t{1} << shift, halves + 1, int64_t{1} << shift);
}

std::optional<PlainRoi> PlainRoi::of(double start, double end) {
  constexpr int64_t kLargestDenominator = 128;
  for (int64_t denominator = 1; denominator <= kLargestDenominator; ++denominator) {
    const auto parts = static_cast<double>(denominator);
    const auto isPlain = [&](double bound) {
      return std::abs(bound) < 1024 &&
             static_cast<float>(std::round(bound * parts) / parts) == static_cast<float>(bound);
    };
    if (isPlain(start) && isPlain(end))
      return PlainRoi{std::llround(start * parts), std::llround(end * parts), denominator};
  }
  return std::nullopt;
}

void Row::add(const Row& other, double factor) {
  if (isOutside()) first = other.first;
  weights.insert(weights.begin(), static_cast<size_t>(std::max<int64_t>(first - other.first, 0)),
                 0);
  first = std::min(first, other.first);
  weights.resize(static_cast<size_t>(std::max(end(), other.end()) - first));
  for (auto i = static_cast<size_t>(other.first - first); const double weight : other.weights)
    weights[i++] += weight * factor;
}

void Row::clampTo(int64_t length) {
  if (isOutside()) return;
  const int64_t from = std::clamp<int64_t>(first, 0, length - 1);
  const int64_t to = std::clamp<int64_t>(end() - 1, 0, length - 1);
  // Weights only move towards the front, so this can work in place.
  for (size_t i = 0; i < weights.size(); ++i) {
    const auto place =
        static_cast<size_t>(std::clamp(first + static_cast<int64_t>(i), from, to) - from);
    if (place != i) weights[place] += std::exchange(weights[i], 0);
  }
  weights.resize(static_cast<size_t>(to - from + 1));
  first = from;
}

double distance(const Row& first, const Row& second) {
  if (first.isOutside() || second.isOutside())
    return first.isOutside() == second.isOutside() ? 0 : 1;
  double sum = 0;
  for (int64_t input = first.first; input < first.end(); ++input)
    sum += std::abs(first.weightOf(input) - second.weightOf(input));
  for (int64_t input = second.first; input < second.end(); ++input) {
    if (input < first.first || input >= first.end()) sum += std::abs(second.weightOf(input));
  }
  return sum / 2;
}

// Attributes that have no effect are reset, so that equal tables mostly compare equal at once.
Table::Table(const Kernel& kernel, const Span& span, Arithmetic arithmetic)
    : kernel_(kernel.at(span.scale.value())), span_(span), arithmetic_(arithmetic) {
  using enum Coordinates;
  // With Quirks::Step::Summed, each tie needs a sum from the first output on, so the size is
  // limited.
  constexpr int64_t kLongestSum = 8192;
  const auto [scaleUsed, step, isListed] = std::exchange(kernel_.quirks, {});
  if (scaleUsed != Quirks::Scale::Given) span_.scale = Ratio::of(span.output, span.input);
  if (scaleUsed == Quirks::Scale::OfCorners && span.input != span.output)
    span_.scale = span.output > 1 ? Ratio::of(span.output - 1, span.input - 1) : Ratio{1, 0};
  if (step == Quirks::Step::Float32) arithmetic_ = Arithmetic::Float32ByStep;
  if (step == Quirks::Step::Summed)
    arithmetic_ = span.output <= kLongestSum ? Arithmetic::SummedInDouble : Arithmetic::Exact;
  if (step != Quirks::Step::Given || scaleUsed != Quirks::Scale::Given) span_.written = 0;
  const bool shrinks = span_.scale.value() < 1;
  const bool nearest = kernel.mode == Mode::Nearest;

  if (!nearest) kernel_.rounding = Rounding::Floor;
  if (kernel.mode != Mode::Cubic) kernel_.cubicA = 0;
  kernel_.antialias &= shrinks && !nearest;
  kernel_.excludeOutside &= kernel_.antialias || kernel.mode == Mode::Cubic;
  kernel_.extrapolation = 0;
  if (!nearest || span.written == span.scale.value()) span_.written = 0;
  if (span.isSample && kernel.coordinates == Crop) {
    plainRoi_ = PlainRoi::of(span.roiStart, span.roiEnd);
    roundsEndsOfRoi_ = !plainRoi_;
  }
  span_.isSample &= span_.written != 0;
  if (kernel.coordinates == PytorchHalfPixel && span.output > 1) kernel_.coordinates = HalfPixel;
  if (kernel.coordinates != Crop) {
    span_.roiStart = 0;
    span_.roiEnd = 1;
    const bool dividesExactly = isPowerOfTwo(span_.scale) && kernel.coordinates != AlignCorners &&
                                kernel.coordinates != HalfPixelSymmetric &&
                                span.input + span.output < 1 << 22;
    const Arithmetic::Nearest* own = arithmetic_.nearest;
    if (!nearest || (dividesExactly && (own == nullptr || own->isExactAtPowersOfTwo)))
      arithmetic_ = Arithmetic::Exact;
  }
  copies_ = span_.scale == Ratio() && span_.roiStart == 0 && span_.roiEnd == 1;
}

double Table::stretch() const {
  return kernel_.antialias ? 1 / span_.scale.value() : 1;
}

double Table::entries() const {
  if (copies_) return 0;
  if (listed_) {
    size_t most = 0;
    for (const Row& row : *listed_) most = std::max(most, row.weights.size());
    return static_cast<double>(most * listed_->size());
  }
  const double taps = kernel_.mode == Mode::Nearest
                          ? 1
                          : std::ceil((kernel_.mode == Mode::Linear ? 2 : 4) * stretch());
  return taps * static_cast<double>(size());
}

Table::Coordinate Table::exactCoordinate(int64_t output, const Ratio& scale) const {
  const Wide i = output;
  const Wide p = scale.numerator;
  const Wide q = scale.denominator;
  const Wide lastInput = span_.input - 1;
  const Wide lastOutput = span_.output - 1;
  switch (kernel_.coordinates) {
    case Coordinates::Asymmetric:
      return {i * q, p};
    case Coordinates::HalfPixel:
      return {(2 * i + 1) * q - p, 2 * p};
    case Coordinates::TfHalfPixel:
      return {(2 * i + 1) * q, 2 * p};
    case Coordinates::HalfPixelSymmetric:
      return {lastInput * p + (2 * i - lastOutput) * q, 2 * p};
    case Coordinates::AlignCorners:
      return {i * lastInput, std::max<Wide>(lastOutput, 1)};
    case Coordinates::PytorchHalfPixel:
      return {0, 1};
    case Coordinates::Crop:
      break;
  }
  constexpr int kRoiBits = 48;
  const auto [start, end, parts] = plainRoi_.value_or(
      PlainRoi{toInteger(std::ldexp(span_.roiStart, kRoiBits)),
               toInteger(std::ldexp(span_.roiEnd, kRoiBits)), int64_t{1} << kRoiBits});
  const Wide denominator = roundsEndsOfRoi_ ? kPartsOfInput : parts;
  const Wide first = floorDivide(start * lastInput, parts / denominator);
  const Wide last = floorDivide(end * lastInput, parts / denominator);
  if (lastOutput == 0) return {first + last, 2 * denominator};
  return {first * lastOutput + i * (last - first), lastOutput * denominator};
}

float Table::floatStep() const {
  if (arithmetic_.formula == Arithmetic::Float32ByInverse || span_.written != 0)
    return 1 / static_cast<float>(span_.scale.value());
  return static_cast<float>(Ratio{span_.scale.denominator, span_.scale.numerator}.value());
}

float Table::floatCoordinate(int64_t output) const {
  const auto i = static_cast<float>(output);
  const auto inputs = static_cast<float>(span_.input);
  const auto outputs = static_cast<float>(span_.output);
  const auto scale = static_cast<float>(span_.scale.value());
  const bool byStep = arithmetic_.formula > Arithmetic::Float32Tolerant;
  const auto shifted = [&](float before, float after) {
    if (arithmetic_.formula == Arithmetic::Float32Fused)
      return std::fma(i + before, floatStep(), after);
    return (byStep ? (i + before) * floatStep() : (i + before) / scale) + after;
  };
  switch (kernel_.coordinates) {
    case Coordinates::Asymmetric:
      return shifted(0, 0);
    case Coordinates::HalfPixel:
      return shifted(0.5F, -0.5F);
    case Coordinates::TfHalfPixel:
      return shifted(0.5F, 0);
    case Coordinates::HalfPixelSymmetric: {
      const float offset = inputs / 2 * (1 - outputs / (scale * inputs));
      if (arithmetic_.formula == Arithmetic::Float32Throughout)
        return offset + (i + 0.5F) / scale - 0.5F;
      return static_cast<float>(offset + (i + 0.5) / scale - 0.5);
    }
    case Coordinates::AlignCorners:
      if (span_.output == 1) return 0;
      return byStep ? i * ((inputs - 1) / (outputs - 1)) : i * (inputs - 1) / (outputs - 1);
    case Coordinates::PytorchHalfPixel:
      return 0;
    case Coordinates::Crop:
      break;
  }
  const auto start = static_cast<float>(span_.roiStart);
  const auto end = static_cast<float>(span_.roiEnd);
  if (span_.output == 1) return static_cast<float>(0.5 * (start + end) * (inputs - 1));
  if (arithmetic_.formula == Arithmetic::Float32Throughout)
    return start * (inputs - 1) + i * ((end - start) * (inputs - 1)) / (outputs - 1);
  return start * (inputs - 1) + i * (end - start) * (inputs - 1) / (outputs - 1);
}

int64_t Table::nearest(int64_t output) const {
  if (arithmetic_.nearest != nullptr) return arithmetic_.nearest->inputOf(*this, output);
  if (arithmetic_.formula == Arithmetic::SummedInDouble) {
    const Coordinate exact = exactCoordinate(output, span_.scale);
    const auto [n, d] = exact;
    if ((2 * n + d) % (2 * d) != 0) return round(exact);
    const double step = static_cast<double>(span_.input) / static_cast<double>(span_.output);
    double centre = step / 2;
    for (int64_t i = 0; i < output; ++i) centre += step;
    return toInteger(std::floor(centre));
  }
  if (arithmetic_.formula == Arithmetic::Exact) {
    const int64_t pick = round(exactCoordinate(output, span_.scale));
    if (span_.written == 0 || span_.isSample ||
        pick == round(exactCoordinate(output, valueOf(span_.written))))
      return pick;
    // The fraction and the float32 disagree, so ONNX Runtime's arithmetic decides.
  }
  const double x = floatCoordinate(output);
  if (arithmetic_.formula != Arithmetic::Float32Tolerant) return roundFloat(x);
  const double half = std::floor(x) + 0.5;
  return roundFloat(std::abs(x - half) <= 1e-6 ? half : x);
}

int64_t Table::roundFloat(double coordinate) const {
  constexpr int kFractionBits = 60;
  return round(
      {static_cast<Wide>(std::ldexp(coordinate, kFractionBits)), Wide{1} << kFractionBits});
}

int64_t Table::round(const Coordinate& x) const {
  const auto [n, d] = x;
  switch (kernel_.rounding) {
    case Rounding::Ceil:
      return static_cast<int64_t>(-floorDivide(-n, d));
    case Rounding::PreferCeil:
      return static_cast<int64_t>(floorDivide(2 * n + d, 2 * d));
    case Rounding::PreferFloor:
      return static_cast<int64_t>(-floorDivide(d - 2 * n, 2 * d));
    default:
      return static_cast<int64_t>(floorDivide(n, d));
  }
}

bool Table::isOutside(int64_t output) const {
  if (kernel_.coordinates != Coordinates::Crop) return false;
  if (arithmetic_.formula != Arithmetic::Exact) {
    const float x = floatCoordinate(output);
    return x < 0 || x > static_cast<float>(span_.input - 1);
  }
  const auto [n, d] = exactCoordinate(output, span_.scale);
  return n < 0 || n > d * (span_.input - 1);
}

void Table::interpolate(int64_t output, Row& row) const {
  const auto [n, d] = exactCoordinate(output, span_.scale);
  const Wide base = floorDivide(n, d);
  const double fraction = static_cast<double>(n - base * d) / static_cast<double>(d);
  const double width = stretch();
  const double reach = (kernel_.mode == Mode::Linear ? 1 : 2) * width;
  const auto firstTap = static_cast<int64_t>(std::floor(fraction - reach)) + 1;
  row.first = static_cast<int64_t>(base) + firstTap;
  double sum = 0;
  for (int64_t tap = firstTap; static_cast<double>(tap) < fraction + reach; ++tap) {
    const double away = std::abs(static_cast<double>(tap) - fraction) / width;
    const int64_t input = row.end();
    const bool excluded = kernel_.excludeOutside && (input < 0 || input >= span_.input);
    const double weight =
        kernel_.mode == Mode::Linear ? 1 - away : cubicWeight(away, kernel_.cubicA);
    row.weights.push_back(excluded ? 0 : weight);
    sum += row.weights.back();
  }
  if (sum == 0) {
    // Every tap was excluded. This happens only for a coordinate on or past the far edge.
    row.first = static_cast<int64_t>(base);
    row.weights = {1};
    return;
  }
  for (double& weight : row.weights) weight /= sum;
}

void Table::fill(int64_t output, Row& row) const {
  if (listed_) {
    row = listed_->at(static_cast<size_t>(output));
    return;
  }
  row.weights.clear();
  if (copies_) {
    row.first = output;
    row.weights.push_back(1);
    return;
  }
  if (isOutside(output)) return;
  if (kernel_.mode == Mode::Nearest) {
    row.first = nearest(output);
    row.weights.push_back(1);
  } else {
    interpolate(output, row);
  }
  row.clampTo(span_.input);

  const auto counts = [](double weight) { return !(std::abs(weight) < 1e-12); };
  while (row.weights.size() > 1 && !counts(row.weights.back())) row.weights.pop_back();
  const auto start = std::find_if(row.weights.begin(), row.weights.end() - 1, counts);
  row.first += start - row.weights.begin();
  row.weights.erase(row.weights.begin(), start);
  if (row.weights.size() == 1) row.weights[0] = 1;
}

std::vector<Row> Table::rows() const {
  std::vector<Row> rows(static_cast<size_t>(size()));
  for (int64_t output = 0; Row& row : rows) fill(output++, row);
  return rows;
}

bool Table::isIdentity() const {
  return copies_ ||
         (span_.input == span_.output && !firstDifference(Table({}, {span_.input, span_.input})));
}

std::optional<int64_t> Table::firstDifference(const Table& other, double tolerance) const {
  if (size() != other.size()) return 0;
  if ((copies_ && other.copies_) || *this == other) return std::nullopt;

  // The answers are cached, because the same comparison is repeated for height and width, for the
  // nodes of a model, and in each round of passes.
  struct Answer {
    Table first;
    Table second;
    double tolerance;
    std::optional<int64_t> difference;
  };
  constexpr size_t kRemembered = 4093;
  thread_local std::vector<std::optional<Answer>> answers(kRemembered);
  size_t hash = 0;
  for (const Table* table : {this, &other}) {
    for (const int64_t part :
         {table->span_.input, table->span_.output, table->span_.scale.numerator,
          static_cast<int64_t>(table->kernel_.coordinates),
          static_cast<int64_t>(table->kernel_.rounding), static_cast<int64_t>(table->kernel_.mode),
          static_cast<int64_t>(table->arithmetic_.formula)})
      hash = hash * 1000003 + static_cast<size_t>(part);
  }
  auto& answer = answers[hash % kRemembered];
  if (!answer || answer->first != *this || answer->second != other ||
      answer->tolerance != tolerance)
    answer = {*this, other, tolerance, compareRows(other, tolerance)};
  return answer->difference;
}

std::optional<int64_t> Table::compareRows(const Table& other, double tolerance) const {
  Row mine;
  Row theirs;
  for (int64_t output = 0; output < size(); ++output) {
    fill(output, mine);
    other.fill(output, theirs);
    if (!(distance(mine, theirs) <= tolerance)) return output;
  }
  return std::nullopt;
}

}  // namespace resize_fix
