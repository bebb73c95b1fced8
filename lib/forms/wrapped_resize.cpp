// Forms that keep the backend's own Resize, and bring the data to it in a way that it takes.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/forms/axis_tables.h"
#include "lib/forms/spelling.h"
#include "lib/resize/compare.h"
#include "lib/resize/transposes.h"
#include "lib/resize/write.h"

namespace resize_fix {
namespace {

// A node, and what turns the original's input into its input and its output back.
struct Wrapped {
  Resize inner;
  std::vector<std::string_view> operators{};
  std::vector<Rewrite::Emit> before{};
  std::vector<Rewrite::Emit> after{};

  [[nodiscard]] const Value* emit(Emitter& emitter, const Value* data) const {
    for (const auto& step : before) data = step(emitter, data);
    data = emitter.sameRange(addResize(emitter, emitter.use(data), inner), data);
    for (auto step = after.rbegin(); step != after.rend(); ++step) data = (*step)(emitter, data);
    return data;
  }
};
using MaybeWrapped = std::optional<Wrapped>;

Axis keptAxis(const Resize& resize, const Term& length) {
  return {.input = length, .scaleOrSize = resize.bySizes ? length : Term::of(1)};
}

// The node at full rank, with no tie to its tensors.
std::optional<Resize> detached(const Resize& resize) {
  auto plain =
      resize.bySizes && resize.policy == Policy::Stretch ? resize.withSizes() : resize.withScales();
  if (!plain || !computeTheSame(resize, *plain)) return std::nullopt;
  plain->roi = nullptr;
  return plain;
}

MaybeWrapped inFloat(Wrapped wrapped) {
  const ElementType type = wrapped.inner.type;
  const bool fitsFloat = isInteger(type)
                             ? rangeOf(type).second <= UINT16_MAX
                             : type == ElementType::BFloat16 || type == ElementType::Bool;
  if (!fitsFloat) return std::nullopt;
  const bool interpolates = wrapped.inner.kernel.mode != Mode::Nearest;
  wrapped.inner.type = ElementType::Float;
  wrapped.operators.emplace_back("Cast");
  wrapped.before.emplace_back(
      [](Emitter& emitter, const Value* data) { return emitter.cast(data, ElementType::Float); });
  wrapped.after.emplace_back([=](Emitter& emitter, const Value* data) {
    return interpolates ? castBack(emitter, data, ElementType::Float, type)
                        : emitter.cast(data, type);
  });
  return wrapped;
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
  wrapped.operators.emplace_back("Transpose");
  wrapped.before.emplace_back(
      [=](Emitter& emitter, const Value* data) { return emitter.transposed(data, order); });
  wrapped.after.emplace_back(
      [=](Emitter& emitter, const Value* data) { return emitter.transposed(data, inverse); });
  return wrapped;
}

// [the first `batchAxes`, the others in front, the changed axes, all behind], at rank 4 or more.
template <size_t batchAxes>
MaybeWrapped asImage(Wrapped wrapped) {
  const Resize before = wrapped.inner;
  const std::vector<size_t> changed = before.changedAxes();
  const auto input = integersOf(before.inputShape());
  const auto output = integersOf(before.outputShape());
  if (!input || !output || changed.empty() || changed.front() < batchAxes) return std::nullopt;
  const auto merged = [&](size_t first, size_t end) {
    double length = 1;
    for (size_t axis = first; axis < end; ++axis) length *= static_cast<double>((*input)[axis]);
    return keptAxis(before, Term::of(length));
  };
  std::vector<Axis>& axes = wrapped.inner.axes;
  axes = {merged(0, batchAxes), merged(batchAxes, changed.front())};
  for (size_t axis = changed.front(); axis <= changed.back(); ++axis)
    axes.push_back(before.axes[axis]);
  if (changed.back() + 1 < before.rank() || axes.size() < 4)
    axes.push_back(merged(changed.back() + 1, before.rank()));
  const auto image = integersOf(wrapped.inner.inputShape());
  if (!image || image == input || std::ranges::count(*image, 0) > 0) return std::nullopt;
  wrapped.inner.betweenTransposes = false;
  wrapped.operators.emplace_back("Reshape");
  wrapped.before.emplace_back(
      [=](Emitter& emitter, const Value* data) { return emitter.reshaped(data, *image); });
  wrapped.after.emplace_back(
      [=](Emitter& emitter, const Value* data) { return emitter.reshaped(data, *output); });
  return wrapped;
}

// [N, C, L] as [N, C, L, 1], which needs no static length.
MaybeWrapped withUnitAxis(Wrapped wrapped) {
  if (wrapped.inner.rank() != 3 || wrapped.inner.isStatic()) return std::nullopt;
  wrapped.inner.axes.push_back(keptAxis(wrapped.inner, Term::of(1)));
  wrapped.operators.emplace_back("Reshape");
  wrapped.before.emplace_back(
      [](Emitter& emitter, const Value* data) { return emitter.reshaped(data, {0, 0, 0, 1}); });
  wrapped.after.emplace_back(
      [](Emitter& emitter, const Value* data) { return emitter.reshaped(data, {0, 0, 0}); });
  return wrapped;
}

bool startsWith(const Table& longer, const Table& wanted) {
  Row first;
  Row second;
  for (int64_t output = 0; output < wanted.size(); ++output) {
    wanted.fill(output, first);
    longer.fill(output, second);
    second.clampTo(wanted.span().input);
    if (distance(first, second) > kWeightTolerance) return false;
  }
  return true;
}

// Repeats the last inputs until length x scale is whole, and cuts off the extra outputs.
MaybeWrapped paddedToWholeProduct(Wrapped wrapped) {
  constexpr int64_t kMostPadding = 9;
  const Resize before = wrapped.inner;
  if (!before.isStatic() || before.bySizes || !isFloating(before.type)) return std::nullopt;
  Integers pads(2 * before.rank(), 0);
  std::vector<std::pair<size_t, int64_t>> cuts;
  for (const size_t axis : before.changedAxes()) {
    const auto wanted = before.table(axis);
    if (!wanted) return std::nullopt;
    int64_t& padding = pads[before.rank() + axis];
    for (;; ++padding) {
      if (padding > kMostPadding) return std::nullopt;
      const int64_t input = wanted->span().input + padding;
      const double product = static_cast<double>(input) * wanted->span().scale.value();
      if (std::abs(product - std::round(product)) < product * 1e-6 &&
          toInteger(std::round(product)) >= wanted->size())
        break;
    }
    wrapped.inner.axes[axis].input.factor += static_cast<double>(padding);
    const auto longer = wrapped.inner.table(axis);
    if (!longer || longer->size() < wanted->size() || !startsWith(*longer, *wanted))
      return std::nullopt;
    if (padding > 0) cuts.emplace_back(axis, wanted->size());
  }
  if (cuts.empty()) return std::nullopt;
  wrapped.operators.insert(wrapped.operators.end(), {"Pad", "Slice"});
  wrapped.before.emplace_back(
      [=](Emitter& emitter, const Value* data) { return emitter.padded(data, pads); });
  wrapped.after.emplace_back([=](Emitter& emitter, const Value* data) {
    for (const auto& [axis, length] : cuts) data = emitter.sliced(data, axis, 0, length);
    return data;
  });
  return wrapped;
}

// The combination of wrappers with the fewest operators around an accepted spelling.
MaybeWrapped findWrapped(const Problem& problem, const Resize& resize) {
  std::vector<Wrapped> options{{resize}};
  for (const auto wrap : {inFloat, withChangedAxesLast, withUnitAxis,
                          problem.targets.any(&Target::hasNoBatchAxis) ? asImage<1> : asImage<0>,
                          paddedToWholeProduct}) {
    if (wrap == paddedToWholeProduct && problem.targets.any(&Target::miscomputesPad)) continue;
    for (size_t i = 0, count = options.size(); i < count; ++i) {
      if (MaybeWrapped more = wrap(options[i])) options.push_back(std::move(*more));
    }
  }
  std::ranges::stable_sort(options, {},
                           [](const Wrapped& option) { return option.operators.size(); });
  for (Wrapped& option : options) {
    if (option.inner.rank() > 4 && problem.targets.any(&Target::staysAtRank4)) continue;
    const auto spelling = findSpelling(problem, option.inner);
    // One axis alone can be ambiguous where all of them together were not.
    if (!spelling || (problem.opset >= 11 && spelling->isStatic() && ambiguityOf(*spelling)))
      continue;
    option.inner = *spelling;
    return option;
  }
  return std::nullopt;
}

}  // namespace

MaybeRewrite planWrapResize(const Problem& problem) {
  const auto plain = problem.targets.refusesEveryResize() ? std::nullopt : detached(problem.resize);
  const MaybeWrapped wrapped = plain ? findWrapped(problem, *plain) : std::nullopt;
  if (!wrapped || wrapped->operators.empty()) return std::nullopt;
  return Rewrite{
      .action = fmt::format("put {} around a Resize with {}",
                            fmt::join(wrapped->operators, " and "), wrapped->inner.describe()),
      .emit = [wrapped = *wrapped](Emitter& emitter, const Value* data) {
        return wrapped.emit(emitter, data);
      }};
}

MaybeRewrite planSplitAxes(const Problem& problem) {
  const auto plain = problem.targets.refusesEveryResize() ? std::nullopt : detached(problem.resize);
  if (!plain || plain->changedAxes().size() < 2) return std::nullopt;
  // Integers would be rounded after each axis, and a cubic's overshoot cut off.
  const Mode mode = plain->kernel.mode;
  if ((isInteger(plain->type) && mode != Mode::Nearest) ||
      (problem.quantization && mode == Mode::Cubic))
    return std::nullopt;

  std::vector<Wrapped> steps;
  Terms shape = plain->inputShape();
  for (const size_t axis : cheapestOrder(*plain)) {
    Resize single = *plain;
    for (size_t other = 0; other < single.rank(); ++other) {
      if (other != axis) single.axes[other] = keptAxis(single, shape[other]);
    }
    shape[axis] = plain->outputLength(axis);
    MaybeWrapped step = findWrapped(problem, single);
    if (!step) return std::nullopt;
    steps.push_back(std::move(*step));
  }
  return Rewrite{.action = fmt::format("resize one axis at a time, with {} nodes", steps.size()),
                 .emit = [steps](Emitter& emitter, const Value* data) {
                   for (const Wrapped& step : steps) data = step.emit(emitter, data);
                   return data;
                 }};
}

}  // namespace resize_fix
