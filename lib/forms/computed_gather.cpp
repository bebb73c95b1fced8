// The form for whole factors on dynamic lengths whose table does not repeat, or whose tensors no
// convolution takes: the graph computes the table from the input's shape, in exact integers.
#include <algorithm>

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

constexpr int64_t kLargestStep = 16;

class AxisEmitter {
 public:
  AxisEmitter(Builder& builder, const Resize& resize, size_t axis, Ratio factor, ElementType type)
      : builder_(builder),
        kernel_(resize.kernel),
        axis_(axis),
        rank_(resize.rank()),
        factor_(factor),
        type_(type),
        real_(type == ElementType::Double ? type : ElementType::Float) {}

  const Value* emit(const Value* data) {
    const Value* length =
        op("Gather", builder_.op("Shape", {data}), integer(static_cast<int64_t>(axis_)));
    lastInput_ = op("Sub", length, integer(1));
    locate(op("Div", op("Mul", length, integer(factor_.numerator)), integer(factor_.denominator)));
    return kernel_.mode == Mode::Nearest ? pick(data, nearestInput()) : interpolate(data);
  }

 private:
  const Value* op(std::string_view name, const Value* left, const Value* right) {
    return builder_.op(name, {left, right});
  }
  const Value* integer(int64_t value) {
    return builder_.constant(Constant::scalar(ElementType::Int64, static_cast<double>(value)));
  }
  const Value* real(double value) { return builder_.constant(Constant::scalar(real_, value)); }
  const Value* toReal(const Value* value) { return builder_.cast(value, real_); }
  const Value* clamped(const Value* value, const Value* low, const Value* high) {
    return op("Min", op("Max", value, low), high);
  }

  // Min and Max take integers only from opset 12.
  const Value* clampedInteger(const Value* value, int64_t low, const Value* high) {
    if (builder_.opset() >= 12) return clamped(value, integer(low), high);
    const Value* wide = toReal(value);
    const Value* lowest = real(static_cast<double>(low));
    return builder_.cast(clamped(wide, lowest, toReal(high)), ElementType::Int64);
  }

  const Value* positions(const Value* count) {
    const Value* zero = integer(0);
    if (builder_.opset() >= 11) return builder_.op("Range", {zero, count, integer(1)});
    const Value* zeros = builder_.op("ConstantOfShape", {builder_.unsqueeze(count, {0})});
    const Value* ones =
        op("Add", zeros, builder_.constant(Constant::scalar(ElementType::Float, 1)));
    return builder_.reshape(builder_.op("NonZero", {ones}), {-1});
  }

  // Sets numerator_ / denominator_ to each output's coordinate plus 1, which is never negative,
  // so that Div rounds down.
  void locate(const Value* outputs) {
    const Value* index = positions(outputs);
    const auto [up, down] = factor_;
    if (kernel_.coordinates == Coordinates::AlignCorners) {
      denominator_ = clampedInteger(op("Sub", outputs, integer(1)), 1, outputs);
      numerator_ = op("Add", op("Mul", index, lastInput_), denominator_);
      return;
    }
    int64_t offset = kernel_.coordinates == Coordinates::Asymmetric ? 0 : down - up;
    if (kernel_.coordinates == Coordinates::TfHalfPixel) offset = down;
    const Value* shift = integer(offset);
    if (kernel_.coordinates == Coordinates::PytorchHalfPixel && down > 1) {
      const Value* lastOutput = op("Sub", outputs, integer(1));
      shift = op("Mul", shift, clampedInteger(lastOutput, 0, integer(1)));
    }
    denominator_ = integer(2 * up);
    numerator_ = op("Add", op("Add", op("Mul", index, integer(2 * down)), shift), denominator_);
  }

  const Value* floorOf(const Value* numerator, const Value* denominator) {
    const Value* quotient = op("Div", numerator, denominator);
    return op("Sub", quotient, integer(1));
  }

  const Value* nearestInput() {
    const Rounding rounding = kernel_.at(factor_.value()).rounding;
    if (rounding == Rounding::Floor) return floorOf(numerator_, denominator_);
    const bool halves = rounding != Rounding::Ceil;
    const Value* numerator =
        op("Add", halves ? op("Add", numerator_, numerator_) : numerator_, denominator_);
    if (rounding != Rounding::PreferCeil) numerator = op("Sub", numerator, integer(1));
    return floorOf(numerator, halves ? op("Add", denominator_, denominator_) : denominator_);
  }

  const Value* pick(const Value* data, const Value* inputs) {
    return builder_.op("Gather", {data, clampedInteger(inputs, 0, lastInput_)},
                       {{"axis", static_cast<int64_t>(axis_)}});
  }

  const Value* polynomial(const Value* x, const Numbers& coefficients) {
    const Value* sum = real(coefficients[0]);
    for (size_t i = 1; i < coefficients.size(); ++i) {
      const Value* product = op("Mul", sum, x);
      sum = op("Add", product, real(coefficients[i]));
    }
    return sum;
  }

  // Each piece of the cubic is 0 at the ends of the other's interval, so clamping selects.
  const Value* weightAt(const Value* away) {
    const Value* one = real(1);
    const Value* near = op("Min", away, one);
    if (kernel_.mode == Mode::Linear) return op("Sub", one, near);
    const double a = kernel_.cubicA;
    const Value* inner = polynomial(near, {a + 2, -(a + 3), 0, 1});
    return op("Add", inner, polynomial(clamped(away, one, real(2)), {a, -5 * a, 8 * a, -4 * a}));
  }

  const Value* interpolate(const Value* data) {
    const Value* base = floorOf(numerator_, denominator_);
    const Value* remainder =
        toReal(op("Sub", numerator_, op("Mul", op("Add", base, integer(1)), denominator_)));
    const Value* fraction = op("Div", remainder, toReal(denominator_));
    const int64_t width = kernel_.antialias ? factor_.denominator : 1;
    const int64_t reach = (kernel_.mode == Mode::Linear ? 1 : 2) * width;
    const bool excludes = kernel_.excludeOutside && reach > 1;

    std::vector<std::pair<const Value*, const Value*>> taps;
    const Value* total = nullptr;
    for (int64_t tap = 1 - reach; tap <= reach; ++tap) {
      const Value* inputs = op("Add", base, integer(tap));
      const Value* away = builder_.op("Abs", {op("Sub", fraction, real(static_cast<double>(tap)))});
      const Value* weight =
          weightAt(width > 1 ? op("Div", away, real(static_cast<double>(width))) : away);
      if (excludes)
        weight =
            op("Mul", weight, toReal(op("Equal", inputs, clampedInteger(inputs, 0, lastInput_))));
      total = total == nullptr ? weight : op("Add", total, weight);
      taps.emplace_back(inputs, weight);
    }

    const Value* sum = nullptr;
    for (auto [inputs, weight] : taps) {
      if (excludes || width > 1) weight = op("Div", weight, total);
      if (type_ != real_) weight = builder_.cast(weight, type_);
      if (axis_ + 1 < rank_) weight = builder_.reshape(weight, shapeAlong(axis_, rank_, -1));
      const Value* term = op("Mul", pick(data, inputs), weight);
      sum = sum == nullptr ? term : op("Add", sum, term);
    }
    return sum;
  }

  Builder& builder_;
  Kernel kernel_;
  size_t axis_;
  size_t rank_;
  Ratio factor_;
  ElementType type_;
  ElementType real_;
  const Value* lastInput_ = nullptr;
  const Value* numerator_ = nullptr;
  const Value* denominator_ = nullptr;
};

}  // namespace

MaybeRewrite planComputedGather(const Problem& problem) {
  Resize resize = problem.resize;
  const auto type = resize.kernel.mode == Mode::Nearest ? resize.type : arithmeticType(resize.type);
  if (problem.opset < 9 || resize.hasRuntimeParameters() || !type) return std::nullopt;
  if (resize.kernel.coordinates == Coordinates::Crop) {
    // A crop of the whole input is align_corners, except for its one output of length 1.
    const auto whole = [](const Axis& axis) { return axis.roiStart.is(0) && axis.roiEnd.is(1); };
    const auto enlarges = [&](size_t axis) {
      return resize.wholeFactor(axis).value_or(Ratio{1, 2}).denominator == 1;
    };
    if (!std::ranges::all_of(resize.axes, whole) ||
        !std::ranges::all_of(resize.changedAxes(), enlarges))
      return std::nullopt;
    resize.kernel.coordinates = Coordinates::AlignCorners;
  }

  struct Step {
    size_t axis;
    std::optional<AxisTable> table;
    Ratio factor;
  };
  std::vector<Step> steps;
  for (const size_t axis : cheapestOrder(resize)) {
    auto table = AxisTable::of(resize, axis);
    const auto factor = resize.wholeFactor(axis);
    const int64_t largestStep =
        resize.kernel.coordinates == Coordinates::HalfPixelSymmetric ? 1 : kLargestStep;
    if (!table && (!factor || factor->denominator > largestStep)) return std::nullopt;
    steps.push_back({axis, std::move(table), factor.value_or(Ratio())});
  }
  return Rewrite{
      .action = "replace it by Gather, with indices and weights computed from the input's shape",
      .emit =
          [resize, steps, type = *type](Emitter& emitter, const Value* data) {
            if (type != resize.type) data = emitter.cast(data, type);
            for (const auto& [axis, table, factor] : steps) {
              data = table ? addWeightedGather(emitter, data, *table, resize.rank(), type)
                           : AxisEmitter(emitter, resize, axis, factor, type).emit(data);
            }
            return castBack(emitter, data, type, resize.type);
          },
      .staysQuantized = false};
}

}  // namespace resize_fix
