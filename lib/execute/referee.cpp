#include "lib/execute/referee.h"

#include <cmath>

#include "lib/execute/misreadings.h"
#include "lib/execute/samples.h"
#include "lib/resize/apply_tables.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// A prime, so that a level comes again only after so many positions of an axis.
constexpr int64_t kLevels = 251;
// From the last axis on. Small sums of these are far from a multiple of kLevels.
constexpr auto kStrides = std::to_array<int64_t>({97, 59, 140, 26, 178, 111});

// As a share of the data's range.
double roundingOf(ElementType type) {
  return type == ElementType::BFloat16 ? 1.5e-2 : type == ElementType::Float16 ? 2.5e-3 : 5e-5;
}

Integers positionOf(size_t index, const Integers& shape) {
  Integers position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= static_cast<size_t>(shape[axis]))
    position[axis] = static_cast<int64_t>(index) % shape[axis];
  return position;
}

// The corner of the tensor that has this shape.
Constant cornerOf(const Constant& tensor, const Integers& shape) {
  Constant corner{tensor.type, shape, {}};
  const auto count = static_cast<size_t>(Facts{tensor.type, termsOf(shape)}.elementCount().value());
  for (size_t index = 0; index < count; ++index) {
    int64_t place = 0;
    for (size_t axis = 0; const int64_t each : positionOf(index, shape))
      place = place * tensor.shape[axis++] + each;
    corner.values.push_back(tensor.values[static_cast<size_t>(place)]);
  }
  return corner;
}

}  // namespace

ElementType probe(Device& device, const VerifyOptions& limits,
                  std::optional<ElementType> quantized) {
  std::optional<Grid> grid;
  if (quantized)
    grid = quantized == ElementType::Int8 ? Grid{ElementType::Int8, 0x1p-7, 0}
                                          : Grid{ElementType::UInt8, 0x1p-7, 128};
  Constant input = noise(ElementType::Float, {1, 4, 8, 8}, 1);
  for (double& value : input.values) value = 2 * value - 1;
  Answer answer;
  device.run({"a model with no Resize", 1, [&](size_t) { return reluOf(input, grid); },
              [](size_t) { return true; },
              [&](size_t, Answer given) { answer = std::move(given); }});
  const auto failure = [&](const std::string& why) {
    return Error("{} fails on a model with one Relu and no Resize: {}", device.name, why);
  };
  if (!answer.output) throw failure(answer.refusal);
  for (double& value : input.values) value = std::max(value, 0.0);
  answer.output->type = input.type;
  const Deviation deviation = Deviation::between(
      input, *answer.output, Tolerance::ofFloats(limits, grid ? 0x1p-6 : 0x1p-7));
  if (deviation.exceeding > 0) throw failure("its output differs " + deviation.describe());
  if (quantized) return *quantized;
  return deviation.largest < 1e-6      ? ElementType::Float
         : deviation.largest < 0x1p-10 ? ElementType::Float16
                                       : ElementType::BFloat16;
}

Referee::Referee(const NodePair& pair, const NodeSample& sample, ElementType precision,
                 const VerifyOptions& limits)
    : resize_(sample.resize),
      type_(sample.inputs.at(pair.bounds.start).type),
      inputGrid_(pair.inputGrid),
      outputGrid_(pair.outputGrid) {
  // The values that the data spans: where there is a Q or a DQ, those that both can hold.
  Bounds span{-125.0 / 128, 125.0 / 128};
  if (inputGrid_ || outputGrid_) {
    const Bounds in = inputGrid_.value_or(outputGrid_.value_or(Grid())).bounds();
    const Bounds out = outputGrid_ ? outputGrid_->bounds() : in;
    span = {std::max(in.low, out.low), std::min(in.high, out.high)};
    if (!(span.low < span.high)) span = in;
  } else if (!isFloating(type_)) {
    span.low = isInteger(type_) && rangeOf(type_).first < 0 ? -125 : 0;
    span.high = span.low + kLevels - 1;
  }
  const double range = std::abs(span.high - span.low);
  lowest_ = span.low;
  step_ = (span.high - span.low) / (kLevels - 1);

  const bool picks = resize_.kernel.mode == Mode::Nearest;
  if (outputGrid_) {
    tolerance_ = Tolerance::ofSteps(limits, picks && inputGrid_ == outputGrid_ ? 0 : 2);
  } else if (!isFloating(resize_.type)) {
    // Against values that are not rounded, so that cutting a fraction off shows.
    tolerance_ = {.absolute = limits.steps.value_or(0) + 0.55};
  } else {
    // A coordinate in float32 is off by this much of its axis's length.
    const auto longest = std::max(std::ranges::max(integersOf(resize_.inputShape()).value()),
                                  std::ranges::max(integersOf(resize_.outputShape()).value()));
    const double share = std::max(roundingOf(precision), roundingOf(resize_.type)) +
                         0x1p-22 * static_cast<double>(longest);
    // The relative part is for a crop's fill, which may lie far outside the data.
    tolerance_ = Tolerance::ofFloats(limits, 0, std::min(share, 0x1p-8));
    if (!limits.absolute && !limits.relative)
      tolerance_.absolute = range * (picks ? std::min(share, 0.4 / kLevels) : share);
  }
}

Constant Referee::dataOf(const Integers& shape) const {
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
  std::array<double, kLevels> values{};
  for (int level = 0; double& value : values) {
    value = lowest_ + step_ * level++;
    if (type_ == ElementType::Bool) value = value > 125 ? 1 : 0;
    if (inputGrid_) value = inputGrid_->dequantize(inputGrid_->quantize(value));
    value = roundedTo(resize_.type, value);
  }
  Constant data{resize_.type, shape, Numbers(levels.size())};
  std::ranges::transform(levels, data.values.begin(), [&](uint8_t level) { return values[level]; });
  return data;
}

Constant Referee::data() const {
  Constant data = dataOf(integersOf(resize_.inputShape()).value());
  data.type = type_;
  if (inputGrid_ && isInteger(type_)) {
    for (double& value : data.values) value = inputGrid_->quantize(value);
  }
  return data;
}

Constant Referee::outputOf(const Resize& resize, Arithmetic arithmetic) const {
  Constant output = applyTables(resize, dataOf(integersOf(resize.inputShape()).value()), arithmetic)
                        .value_or(Constant());
  if (outputGrid_) {
    for (double& value : output.values) value = outputGrid_->quantize(value);
  } else if (isInteger(resize.type)) {
    const auto [lowest, highest] = rangeOf(resize.type);
    for (double& value : output.values) value = std::clamp(value, lowest, highest);
  }
  return output;
}

std::string Referee::misreadingIn(const Constant& output) const {
  if (output.shape.size() != resize_.rank() || output.values.empty()) return "";
  for (Misread& each : misreadingsOf(resize_)) {
    if (integersOf(each.resize.outputShape()) != output.shape) continue;
    // A few channels show as much as all.
    for (size_t axis = 0; axis < resize_.rank(); ++axis) {
      if (!each.resize.keeps(axis) || !resize_.keeps(axis) || each.resize.policy != Policy::Stretch)
        continue;
      Axis& kept = each.resize.axes[axis];
      kept.input = Term::of(std::min(kept.input.factor, 3.0));
      if (each.resize.bySizes) kept.scaleOrSize = kept.input;
    }
    const Constant misread = outputOf(each.resize, each.arithmetic);
    if (misread.shape.size() == output.shape.size() &&
        Deviation::between(misread, cornerOf(output, misread.shape), tolerance_).exceeding == 0)
      return each.what;
  }
  if (isInteger(resize_.type)) {
    Constant cut = outputOf(resize_, Arithmetic::Exact);
    for (double& value : cut.values) value -= std::copysign(0.5, value);
    if (Deviation::between(cut, output, tolerance_).exceeding == 0)
      return "cuts fractions off instead of rounding them";
  }
  return "";
}

std::optional<std::string> Referee::faultIn(Constant output) const {
  const Constant expected = outputOf(resize_, Arithmetic::Exact);
  // A runner may hand the values back in another type.
  output.type = expected.type;
  const Deviation deviation = Deviation::between(expected, output, tolerance_);
  if (deviation.exceeding == 0) return std::nullopt;
  std::string where =
      fmt::format("the output has the shape {}, not {}", describe(termsOf(output.shape)),
                  describe(termsOf(expected.shape)));
  if (deviation.mismatch.empty()) {
    const auto isRight = [&](double wanted, double got) {
      return Deviation::between(Constant::scalar(type_, wanted), Constant::scalar(type_, got),
                                tolerance_)
                 .exceeding == 0;
    };
    const auto [wanted, got] = std::ranges::mismatch(expected.values, output.values, isRight);
    const auto index = static_cast<size_t>(got - output.values.begin());
    where = fmt::format("{} of {} values are off, {} at most; output {} is {:.5g}, not {:.5g}",
                        deviation.exceeding, expected.values.size(), deviation.describe(),
                        describe(termsOf(positionOf(index, output.shape))), *got, *wanted);
  }
  const std::string fit = misreadingIn(output);
  return fmt::format("{}; {}", where, fit.empty() ? "no known misreading fits" : "it " + fit);
}

}  // namespace resize_fix
