//   Resize<align_corners>(x, 2)  ->  Gather(x, indices computed from Shape(x)), weighted
//
// For whole factors on dynamic lengths whose table does not repeat, or whose tensors no convolution
// takes. The graph computes the table, in exact integers.
#include <algorithm>

#include "lib/forms/axis_tables.h"

namespace resize_fix {
namespace {

constexpr int64_t kLargestStep = 16;

class AxisPlanner {
 public:
  AxisPlanner(const Problem& problem, Plan& plan, size_t axis, Ratio factor, ElementType type)
      : plan_(plan),
        opset_(problem.opset),
        kernel_(problem.resize.kernel),
        axis_(axis),
        rank_(problem.resize.rank()),
        factor_(factor),
        type_(type),
        real_(type == ElementType::Double ? type : ElementType::Float) {}

  void addSteps() {
    const StepId data = plan_.result();
    const StepId length = plan_.add(op::Length{axis_}, {data});
    lastInput_ = apply("Sub", length, integer(1));
    locate(apply("Div", apply("Mul", length, integer(factor_.numerator)),
                 integer(factor_.denominator)));
    kernel_.mode == Mode::Nearest ? pick(data, nearestInput()) : interpolate(data);
  }

 private:
  StepId apply(std::string_view name, StepId left, StepId right) {
    return plan_.add(op::Elementwise{name}, {left, right});
  }
  StepId integer(int64_t value) {
    return plan_.add(Constant::scalar(ElementType::Int64, static_cast<double>(value)));
  }
  StepId real(double value) { return plan_.add(Constant::scalar(real_, value)); }
  StepId toReal(StepId value) { return plan_.add(op::Cast{real_}, {value}); }
  StepId clamped(StepId value, StepId low, StepId high) {
    return apply("Min", apply("Max", value, low), high);
  }

  // Min and Max take integers only from opset 12.
  StepId clampedInteger(StepId value, int64_t low, StepId high) {
    if (opset_ >= 12) return clamped(value, integer(low), high);
    StepId wide = toReal(value);
    StepId lowest = real(static_cast<double>(low));
    return plan_.add(op::Cast{ElementType::Int64}, {clamped(wide, lowest, toReal(high))});
  }

  // Sets numerator_ / denominator_ to each output's coordinate plus 1, which is never negative,
  // so that Div rounds down.
  void locate(StepId outputs) {
    StepId index = plan_.add(op::Range(), {outputs});
    const auto [up, down] = factor_;
    // A crop of the whole input that enlarges it is align_corners.
    if (kernel_.coordinates == Coordinates::AlignCorners ||
        kernel_.coordinates == Coordinates::Crop) {
      denominator_ = clampedInteger(apply("Sub", outputs, integer(1)), 1, integer(INT32_MAX));
      numerator_ = apply("Add", apply("Mul", index, lastInput_), denominator_);
      return;
    }
    int64_t offset = kernel_.coordinates == Coordinates::Asymmetric ? 0 : down - up;
    if (kernel_.coordinates == Coordinates::TfHalfPixel) offset = down;
    StepId shift = integer(offset);
    if (kernel_.coordinates == Coordinates::PytorchHalfPixel && down > 1) {
      StepId lastOutput = apply("Sub", outputs, integer(1));
      shift = apply("Mul", shift, clampedInteger(lastOutput, 0, integer(1)));
    }
    denominator_ = integer(2 * up);
    numerator_ =
        apply("Add", apply("Add", apply("Mul", index, integer(2 * down)), shift), denominator_);
  }

  StepId floorOf(StepId numerator, StepId denominator) {
    StepId quotient = apply("Div", numerator, denominator);
    return apply("Sub", quotient, integer(1));
  }

  StepId nearestInput() {
    const Rounding rounding = kernel_.at(factor_.value()).rounding;
    if (rounding == Rounding::Floor) return floorOf(numerator_, denominator_);
    const bool halves = rounding != Rounding::Ceil;
    StepId numerator =
        apply("Add", halves ? apply("Add", numerator_, numerator_) : numerator_, denominator_);
    if (rounding != Rounding::PreferCeil) numerator = apply("Sub", numerator, integer(1));
    return floorOf(numerator, halves ? apply("Add", denominator_, denominator_) : denominator_);
  }

  StepId pick(StepId data, StepId inputs) {
    return plan_.add(op::Gather{axis_}, {data, clampedInteger(inputs, 0, lastInput_)});
  }

  StepId polynomial(StepId x, const Numbers& coefficients) {
    StepId sum = real(coefficients[0]);
    for (size_t i = 1; i < coefficients.size(); ++i) {
      StepId product = apply("Mul", sum, x);
      sum = apply("Add", product, real(coefficients[i]));
    }
    return sum;
  }

  // Each piece of the cubic is 0 at the ends of the other's interval, so clamping selects.
  StepId weightAt(StepId away) {
    StepId one = real(1);
    StepId near = apply("Min", away, one);
    if (kernel_.mode == Mode::Linear) return apply("Sub", one, near);
    const double a = kernel_.cubicA;
    StepId inner = polynomial(near, {a + 2, -(a + 3), 0, 1});
    return apply("Add", inner, polynomial(clamped(away, one, real(2)), {a, -5 * a, 8 * a, -4 * a}));
  }

  StepId interpolate(StepId data) {
    StepId base = floorOf(numerator_, denominator_);
    StepId remainder = toReal(
        apply("Sub", numerator_, apply("Mul", apply("Add", base, integer(1)), denominator_)));
    StepId fraction = apply("Div", remainder, toReal(denominator_));
    const int64_t width = kernel_.antialias ? factor_.denominator : 1;
    const int64_t reach = (kernel_.mode == Mode::Linear ? 1 : 2) * width;
    const bool excludes = kernel_.excludeOutside && reach > 1;

    std::vector<std::pair<StepId, StepId>> taps;
    std::optional<StepId> total;
    for (int64_t tap = 1 - reach; tap <= reach; ++tap) {
      StepId inputs = apply("Add", base, integer(tap));
      StepId away = plan_.add(op::Elementwise{"Abs"},
                              {apply("Sub", fraction, real(static_cast<double>(tap)))});
      StepId weight =
          weightAt(width > 1 ? apply("Div", away, real(static_cast<double>(width))) : away);
      if (excludes)
        weight = apply("Mul", weight,
                       toReal(apply("Equal", inputs, clampedInteger(inputs, 0, lastInput_))));
      total = total ? apply("Add", *total, weight) : weight;
      taps.emplace_back(inputs, weight);
    }

    std::optional<StepId> sum;
    for (auto [inputs, weight] : taps) {
      if (excludes || width > 1) weight = apply("Div", weight, *total);
      if (type_ != real_) weight = plan_.add(op::Cast{type_}, {weight});
      if (axis_ + 1 < rank_)
        weight = plan_.add(op::Reshape{shapeAlong(axis_, rank_, -1)}, {weight});
      StepId term = apply("Mul", pick(data, inputs), weight);
      sum = sum ? apply("Add", *sum, term) : term;
    }
    return *sum;
  }

  Plan& plan_;
  int opset_;
  Kernel kernel_;
  size_t axis_;
  size_t rank_;
  Ratio factor_;
  ElementType type_;
  ElementType real_;
  StepId lastInput_ = 0;
  StepId numerator_ = 0;
  StepId denominator_ = 0;
};

}  // namespace

Variants computedGather(const Problem& problem) {
  const Resize& resize = problem.resize;
  const auto type = resize.kernel.mode == Mode::Nearest ? resize.type : arithmeticType(resize.type);
  if (!type) return declined("{} cannot be interpolated", nameOf(resize.type));
  if (resize.hasRuntimeParameters())
    return declined("only the run decides its scales, sizes or roi");
  Plan plan = Plan::startOf(resize);
  if (type != resize.type) plan.then(op::Cast{*type});
  for (const size_t axis : cheapestOrder(resize)) {
    if (resize.span(axis)) {
      addGathers(plan, AxisTable::of(resize, axis));
      continue;
    }
    const auto factor = resize.wholeFactor(axis);
    if (!factor || factor->denominator > kLargestStep)
      return declined("axis {} is not scaled by k, or by 1/k down to 1/{}", axis, kLargestStep);
    AxisPlanner(problem, plan, axis, *factor, *type).addSteps();
  }
  if (type != resize.type) plan.then(op::Cast{resize.type, isInteger(resize.type)});
  return only(std::move(plan),
              "replace it by Gather, with indices and weights computed from the input's shape");
}

}  // namespace resize_fix
