#include "lib/execute/referee.h"

#include <cmath>

#include "lib/execute/misreadings.h"
#include "lib/resize/apply_tables.h"

namespace resize_fix {
namespace {

// The number of distinct test values. It is a prime, so that a value repeats along an axis only
// after this many positions.
constexpr int64_t kLevels = 251;
// One stride per axis, starting with the last. Small sums of them are far from a multiple of
// kLevels.
constexpr auto kStrides = std::to_array<int64_t>({97, 59, 140, 26, 178, 111});

Integers positionOf(size_t index, const Integers& shape) {
  Integers position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= static_cast<size_t>(shape[axis]))
    position[axis] = static_cast<int64_t>(index) % shape[axis];
  return position;
}

// The corner of the tensor that has this shape.
Constant cornerOf(const Constant& tensor, const Integers& shape) {
  Constant corner{tensor.type, shape, {}};
  for (size_t index = 0, count = elementsOf(shape); index < count; ++index) {
    int64_t place = 0;
    for (size_t axis = 0; const int64_t each : positionOf(index, shape))
      place = place * tensor.shape[axis++] + each;
    corner.values.push_back(tensor.values[static_cast<size_t>(place)]);
  }
  return corner;
}

// The range of the test data. If there is a Q or a DQ, it is the range that both can represent.
Bounds spanOf(const NodePair& pair, ElementType type) {
  if (const auto grid = pair.inputGrid ? pair.inputGrid : pair.outputGrid) {
    const Bounds in = grid->bounds();
    const Bounds out = pair.outputGrid.value_or(*grid).bounds();
    const Bounds both{std::max(in.low, out.low), std::min(in.high, out.high)};
    return both.low < both.high ? both : in;
  }
  if (isFloating(type)) return {-125.0 / 128, 125.0 / 128};
  return isInteger(type) && rangeOf(type).first < 0 ? Bounds{-125, 125} : Bounds{0, 250};
}

}  // namespace

Constant Referee::dataFor(const Resize& resize) const {
  const Integers shape = integersOf(resize.inputShape()).value();
  const ElementType type = sample_.tensors.at(pair_.bounds.start).type;
  std::vector<uint8_t> levels{0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t stride = kStrides.at((shape.size() - 1 - axis) % kStrides.size());
    std::vector<uint8_t> longer;
    longer.reserve(levels.size() * static_cast<size_t>(shape[axis]));
    for (const uint8_t level : levels) {
      for (int64_t position = 0; position < shape[axis]; ++position)
        longer.push_back(static_cast<uint8_t>((level + (position + 1) * stride) % kLevels));
    }
    levels = std::move(longer);
  }
  const Bounds span = spanOf(pair_, type);
  const std::optional<Grid>& grid = pair_.inputGrid;
  std::array<double, kLevels> values{};
  for (int level = 0; double& value : values) {
    value = span.low + (span.high - span.low) / (kLevels - 1) * level++;
    if (type == ElementType::Bool) value = value > 125 ? 1 : 0;
    // Use values that quantize exactly, so that a Q in front of the node changes nothing.
    if (grid) value = grid->quantize(value);
    value = roundedTo(type, grid && isFloating(type) ? grid->dequantize(value) : value);
  }
  Constant data{type, shape, Numbers(levels.size())};
  std::ranges::transform(levels, data.values.begin(), [&](uint8_t level) { return values[level]; });
  return data;
}

Constant Referee::outputOf(const Resize& resize, Constant data, Arithmetic arithmetic) const {
  if (pair_.inputGrid && isInteger(data.type)) {
    for (double& value : data.values) value = pair_.inputGrid->dequantize(value);
  }
  Constant output = sample_.resampled
                        ? sample_.resampled(data)
                        : applyTables(resize, std::move(data), arithmetic).value_or(Constant());
  output.type = sample_.tensors.at(pair_.bounds.end).type;
  const auto [lowest, highest] =
      isInteger(output.type) ? rangeOf(output.type) : std::pair(0.0, 1.0);
  for (double& value : output.values)
    value = pair_.outputGrid          ? pair_.outputGrid->quantize(value)
            : isFloating(output.type) ? roundedTo(output.type, value)
                                      : std::clamp(value, lowest, highest);
  return output;
}

std::string Referee::misreadingIn(const Constant& output, const Tolerance& tolerance) const {
  const Resize& resize = sample_.resize;
  if (sample_.resampled || output.shape.size() != resize.rank() || output.values.empty()) return "";
  for (Misread& each : misreadingsOf(resize)) {
    if (integersOf(each.resize.outputShape()) != output.shape) continue;
    // A few channels show as much as all.
    for (size_t axis = 0; axis < resize.rank(); ++axis) {
      if (!each.resize.keeps(axis) || !resize.keeps(axis) || each.resize.policy != Policy::Stretch)
        continue;
      Axis& kept = each.resize.axes[axis];
      kept.input = Term::of(std::min(kept.input.factor, 3.0));
      if (each.resize.bySizes) kept.scaleOrSize = kept.input;
    }
    const Constant misread = outputOf(each.resize, dataFor(each.resize), each.arithmetic);
    if (misread.shape.size() == output.shape.size() &&
        Deviation::between(misread, cornerOf(output, misread.shape), tolerance).exceeding == 0)
      return each.what;
  }
  if (isInteger(resize.type)) {
    Constant cut = expected(data());
    for (double& value : cut.values) value -= std::copysign(0.5, value);
    if (Deviation::between(cut, output, tolerance).exceeding == 0)
      return "cuts fractions off instead of rounding them";
  }
  return "";
}

std::optional<std::string> Referee::faultIn(Constant output, const Device& device,
                                            const VerifyOptions& limits) const {
  const Constant input = data();
  const Constant expected = this->expected(input);
  Tolerance tolerance = Tolerance::ofNode(limits, pair_, expected, device.precision);
  // A crop's extrapolation value may be far outside the range of the data. It must not widen the
  // tolerance for the other values.
  tolerance.relative += std::min(tolerance.ofLargest, 0x1p-8);
  tolerance.absolute += std::exchange(tolerance.ofLargest, 0) *
                        (pair_.inputGrid ? largestOf(expected) : largestOf(input));
  // OpenCV holds all quantized data as int8. That shows only here, where a Q is the model's output.
  if (pair_.outputGrid && expected.type == ElementType::UInt8 && output.type == ElementType::Int8) {
    for (double& value : output.values) value -= INT8_MIN;
  }
  output = laidOutLike(expected, std::move(output), device.script.movesChannels);
  const Deviation deviation = Deviation::between(expected, output, tolerance);
  if (deviation.exceeding == 0) return std::nullopt;
  std::string where =
      fmt::format("the output has the shape {}, not {}", describe(termsOf(output.shape)),
                  describe(termsOf(expected.shape)));
  if (deviation.mismatch.empty()) {
    const auto isRight = [&](double wanted, double got) {
      return Deviation::between(Constant::scalar(output.type, wanted),
                                Constant::scalar(output.type, got), tolerance)
                 .exceeding == 0;
    };
    const auto [wanted, got] = std::ranges::mismatch(expected.values, output.values, isRight);
    const auto index = static_cast<size_t>(got - output.values.begin());
    where = fmt::format("{} of {} values are off, {} at most; output {} is {:.5g}, not {:.5g}",
                        deviation.exceeding, expected.values.size(), deviation.describe(),
                        describe(termsOf(positionOf(index, output.shape))), *got, *wanted);
  }
  const std::string fit = misreadingIn(output, tolerance);
  if (sample_.resampled) return where;
  return fmt::format("{}; {}", where, fit.empty() ? "no known interpretation fits" : "it " + fit);
}

}  // namespace resize_fix
