//   Resize(NHWC)  ->  Transpose(Resize(Transpose(NHWC)))
//
// Keeps the backend's own Resize, and converts the data to a shape and type that the backend
// accepts.

#include <fmt/ranges.h>
#include <cmath>
#include <numeric>

#include "lib/forms/forms.h"
#include "lib/resize/compare.h"
#include "lib/resize/transposes.h"

namespace resize_fix {
namespace {

// An inner Resize, with the operations that convert the original's input for it and convert its
// output back.
struct Wrapped {
  Resize inner;
  std::vector<std::string_view> operators{};
  std::vector<Operation> before{};
  std::vector<Operation> after{};

  Wrapped& within(std::string_view name, Operation first, Operation last) {
    operators.push_back(name);
    before.push_back(std::move(first));
    after.insert(after.begin(), std::move(last));
    return *this;
  }
};
using MaybeWrapped = std::optional<Wrapped>;

MaybeWrapped castToFloat(Wrapped wrapped) {
  const ElementType type = std::exchange(wrapped.inner.type, ElementType::Float);
  if (!fitsInFloat(type)) return std::nullopt;
  const bool rounds = isInteger(type) && wrapped.inner.kernel.mode != Mode::Nearest;
  return wrapped.within("Cast", op::Cast{ElementType::Float}, op::Cast{type, rounds});
}

MaybeWrapped withChangedAxesLast(Wrapped wrapped) {
  const Resize before = wrapped.inner;
  Integers order(before.rank());
  std::iota(order.begin(), order.end(), 0);
  // Axes of an image that is NCHW already stay where they are.
  if (before.rank() >= 3 && before.keeps(0) && before.keeps(1) && before.rank() <= 4)
    return std::nullopt;
  std::ranges::stable_partition(
      order, [&](int64_t axis) { return before.keeps(static_cast<size_t>(axis)); });
  if (std::ranges::is_sorted(order)) return std::nullopt;
  Integers inverse(order.size());
  for (size_t axis = 0; axis < order.size(); ++axis) {
    wrapped.inner.axes[axis] = before.axes[static_cast<size_t>(order[axis])];
    inverse[static_cast<size_t>(order[axis])] = static_cast<int64_t>(axis);
  }
  wrapped.inner.betweenTransposes = isLayoutChange(order);
  return wrapped.within("Transpose", op::Transpose{order}, op::Transpose{inverse});
}

// Reshapes to [the first `batchAxes` axes, the other leading axes, the changed axes, all trailing
// axes], at rank 4 or more. A single changed axis with no axis after it becomes a column or, with
// `asRow`, a row.
template <size_t batchAxes, bool asRow = false>
MaybeWrapped asImage(Wrapped wrapped) {
  const Resize before = wrapped.inner;
  const std::vector<size_t> changed = before.changedAxes();
  const auto input = integersOf(before.inputShape());
  const auto output = integersOf(before.outputShape());
  if (!input || !output || changed.empty() || changed.front() < batchAxes ||
      std::ranges::count(wrapped.operators, "Reshape") > 0)
    return std::nullopt;
  std::vector<size_t> merged{batchAxes, changed.front() - batchAxes};
  merged.resize(3 + changed.back() - changed.front(), 1);
  if (const size_t behind = before.rank() - changed.back() - 1; behind > 0 || merged.size() < 4)
    merged.push_back(behind);
  if (asRow && merged.back() != 0) return std::nullopt;
  if (asRow) std::swap(merged[2], merged[3]);
  const op::Reshape image = mergeAxes(*input, merged);
  if (image.shape == *input || std::ranges::count(image.shape, 0) > 0) return std::nullopt;
  wrapped.inner.axes.clear();
  for (size_t axis = 0; const size_t count : merged) {
    const Term length = Term::ofLength(image.shape[wrapped.inner.rank()]);
    wrapped.inner.axes.push_back(count == 1 ? before.axes[axis] : keptAxis(before, length));
    axis += count;
  }
  wrapped.inner.betweenTransposes = false;
  return wrapped.within("Reshape", image, mergeAxes(*output));
}

// [N, C, L] as [N, C, L, 1], which needs no static dimension.
MaybeWrapped withUnitAxis(Wrapped wrapped) {
  if (wrapped.inner.rank() != 3 || wrapped.inner.isStatic() || !wrapped.inner.keeps(0))
    return std::nullopt;
  wrapped.inner.axes.push_back(keptAxis(wrapped.inner, Term::of(1)));
  return wrapped.within("Reshape", op::Reshape{{0, 0, 0, 1}, {1, 1, 1, 0}}, mergeAxes({0, 0, 0}));
}

// ONNX Runtime's optimizer moves a Transpose past a Reshape only if it can tell that the Reshape
// changes nothing. With two dynamic dimensions it cannot.
MaybeWrapped behindReshape(Wrapped wrapped) {
  const auto isDynamic = [](const Axis& axis) { return axis.input.varies; };
  if (std::ranges::count_if(wrapped.inner.axes, isDynamic) < 2 ||
      !std::exchange(wrapped.inner.betweenTransposes, false))
    return std::nullopt;
  wrapped.operators.emplace_back("Reshape");
  wrapped.before.emplace_back(mergeAxes(Integers(wrapped.inner.rank(), 0)));
  return wrapped;
}

// Repeats the last inputs until size x scale is whole, and cuts off the extra outputs.
MaybeWrapped paddedToWholeProduct(Wrapped wrapped) {
  constexpr int64_t kMostPadding = 9;
  const Resize before = wrapped.inner;
  if (!before.isStatic() || !before.hasTables() || before.bySizes || !isFloating(before.type))
    return std::nullopt;
  Integers pads(2 * before.rank(), 0);
  for (const size_t axis : before.changedAxes()) {
    const Span span = before.span(axis).value();
    const int64_t padding =
        (span.scale.denominator - span.input % span.scale.denominator) % span.scale.denominator;
    if (padding > kMostPadding) return std::nullopt;
    pads[before.rank() + axis] = padding;
    wrapped.inner.axes[axis].input.factor += static_cast<double>(padding);
    if (padding > 0) wrapped.after.insert(wrapped.after.begin(), op::Slice{axis, 0, span.output});
  }
  if (std::ranges::max(pads) == 0) return std::nullopt;
  wrapped.operators.insert(wrapped.operators.end(), {"Pad", "Slice"});
  wrapped.before.emplace_back(op::Pad{pads});
  return wrapped;
}

}  // namespace

Axis keptAxis(const Resize& resize, const Term& length) {
  return {.input = length, .scaleOrSize = resize.bySizes ? length : Term::of(1)};
}

std::optional<Resize> detached(const Resize& resize) {
  auto plain =
      resize.bySizes && resize.policy == Policy::Stretch ? resize.withSizes() : resize.withScales();
  if (plain) plain->roi = nullptr;
  return plain;
}

std::optional<Plan> findWrapped(const Problem& problem, const Resize& resize, size_t highestRank) {
  std::vector<Wrapped> options{{resize}};
  std::vector wraps{castToFloat, withChangedAxesLast, withUnitAxis,         asImage<0>,
                    asImage<1>,  asImage<1, true>,    paddedToWholeProduct, behindReshape};
  // Scales, sizes or a roi that are known only at run time fit only the original axes.
  if (resize.hasRuntimeParameters()) wraps = {castToFloat, behindReshape};
  for (const auto wrap : wraps) {
    for (size_t i = 0, count = options.size(); i < count; ++i) {
      if (MaybeWrapped more = wrap(options[i])) options.push_back(std::move(*more));
    }
  }
  std::ranges::stable_sort(options, {},
                           [](const Wrapped& option) { return option.operators.size(); });
  for (const Wrapped& option : options) {
    if (option.inner.rank() > highestRank) continue;
    std::optional<Resize> inner;
    forEachSpelling(problem, option.inner, [&](const Resize& candidate) {
      // One axis alone can be ambiguous where all of them together were not.
      if (problem.passes(option.inner, Plan::of(candidate)) &&
          !(problem.opset >= 11 && candidate.isStatic() && ambiguityOf(candidate)))
        inner = candidate;
      return !inner;
    });
    if (!inner) continue;
    Plan plan = Plan::startOf(resize);
    for (const Operation& operation : option.before) plan.then(operation);
    plan.then(*inner);
    for (const Operation& operation : option.after) plan.then(operation);
    plan.action = fmt::format("put {} around a Resize with {}",
                              fmt::join(option.operators, " and "), inner->describe());
    if (problem.passes(resize, plan)) return plan;
  }
  return std::nullopt;
}

static Variants wrapResize(const Problem& problem) {
  const auto plan = findWrapped(problem, detached(problem.resize).value_or(problem.resize));
  if (!plan || plan->onlyResize() != nullptr)
    return declined("no operators around a Resize suit the targets");
  return {{*plan}};
}

const RuleInfo rules::kWrapResize{
    .rule = Rule::WrapResize,
    .code = "RF602",
    .name = "wrap-resize",
    .severity = Severity::Note,
    .summary = "Replacement: a Resize with a Transpose, Reshape, Cast, Pad or Slice around it",
    .explanation = R"(
Transpose and Reshape bring the resized axes last at rank 4. Cast lends a type that the backend has. Pad
and Slice make input size x scale whole, for backends that sample with output size over input size. A
Reshape that changes nothing, on dynamic dimensions, keeps ONNX Runtime's optimizer from moving a Transpose past the node.)",
    .example = {.options = "--target opencv", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,4,4,3] x) => (float[1,8,8,3] y)
<float[4] scales = {1, 2, 2, 1}> {
  y = Resize<mode = "linear">(x, "", scales)
})onnx"}};

const FormInfo forms::kWrapResize{
    .rule = Rule::WrapResize, .propose = wrapResize, .keepsResize = true};

}  // namespace resize_fix
