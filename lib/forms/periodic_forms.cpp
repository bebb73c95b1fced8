// Forms for tables that repeat. They need no length, so they work on dynamic shapes too.
#include <algorithm>

#include "lib/forms/axis_tables.h"
#include "lib/forms/filter.h"

namespace resize_fix {
namespace {

constexpr double kMostConvolutionWeights = 1 << 22;

struct Stride {
  size_t axis;
  int64_t begin;
  int64_t end;
  int64_t step;
};

std::optional<Stride> strideOf(const Resize& resize, size_t axis) {
  if (!resize.span(axis)) {
    const auto filter = Filter::of(resize, axis);
    if (!filter || filter->up != 1 || filter->taps() != 1 || filter->first < 0 ||
        filter->first >= filter->down)
      return std::nullopt;
    // Stopping short of the end leaves out a last, partial period.
    const int64_t spare = filter->down - 1 - filter->first;
    return Stride{axis, filter->first, spare > 0 ? -spare : INT32_MAX, filter->down};
  }
  const auto table = AxisTable::of(resize, axis);
  if (!table || !table->onlyPicks() || table->outsideBefore + table->outsideAfter > 0)
    return std::nullopt;
  const Integers inputs = table->firstInputs();
  const int64_t step = inputs.size() > 1 ? inputs[1] - inputs[0] : 1;
  const bool even = std::ranges::adjacent_find(inputs, [&](int64_t a, int64_t b) {
                      return b - a != step;
                    }) == inputs.end();
  return even && step > 0 ? std::optional(Stride{axis, inputs.front(), inputs.back() + 1, step})
                          : std::nullopt;
}

// The filters of the axes after batch and channels, which must stay.
std::optional<std::vector<Filter>> imageFilters(const Resize& resize) {
  if (resize.rank() < 3 || resize.rank() > 5 || !resize.keeps(0) || !resize.keeps(1) ||
      resize.changedAxes().empty())
    return std::nullopt;
  std::vector<Filter> filters;
  for (size_t axis = 2; axis < resize.rank(); ++axis) {
    auto filter = Filter::of(resize, axis);
    if (!filter) return std::nullopt;
    filters.push_back(std::move(*filter));
  }
  return filters;
}

// One axis of a Conv or ConvTranspose, on an input whose edges were repeated.
struct Window {
  Numbers weights;
  int64_t stride;
  int64_t padBefore;
  int64_t padAfter;
  // What a ConvTranspose cuts from each end of its output.
  int64_t cut = 0;
};

Window windowOf(const Filter& filter, bool transposed) {
  // Zeros widen the taps to cover the period itself, so that no padding is negative.
  const int64_t first = std::min<int64_t>(filter.first, 0);
  const int64_t last = std::max(filter.first + filter.taps(), filter.down) - 1;
  const auto weightAt = [&](int64_t phase, int64_t offset) {
    const int64_t tap = offset - filter.first;
    return tap >= 0 && tap < filter.taps()
               ? filter.phases[static_cast<size_t>(phase)][static_cast<size_t>(tap)]
               : 0;
  };
  Window window{{}, transposed ? filter.up : filter.down, -first, last - (filter.down - 1)};
  if (!transposed) {
    for (int64_t offset = first; offset <= last; ++offset)
      window.weights.push_back(weightAt(0, offset));
    return window;
  }
  for (int64_t offset = last; offset >= first; --offset) {
    for (int64_t phase = 0; phase < filter.up; ++phase)
      window.weights.push_back(weightAt(phase, offset));
  }
  // Several backends take only the same cut at both ends.
  Numbers& weights = window.weights;
  for (window.cut = (last - first) * filter.up;
       weights.front() == 0 && weights.back() == 0 && window.cut > 0; --window.cut)
    weights = Numbers(weights.begin() + 1, weights.end() - 1);
  return window;
}

const Value* addConvolution(Emitter& emitter, const Value* data, const std::vector<Window>& windows,
                            bool transposed, int64_t channels, bool grouped, ElementType type) {
  const size_t axes = windows.size();
  Integers edges(2 * (axes + 2), 0);
  Integers cuts(2 * axes);
  Integers strides;
  Integers kernelShape;
  Numbers kernel{1};
  for (size_t axis = 0; axis < axes; ++axis) {
    const Window& window = windows[axis];
    edges[axis + 2] = window.padBefore;
    edges[axes + 2 + axis + 2] = window.padAfter;
    cuts[axis] = cuts[axes + axis] = window.cut;
    strides.push_back(window.stride);
    kernelShape.push_back(std::ssize(window.weights));
    Numbers product;
    for (const double outer : kernel) {
      for (const double inner : window.weights) product.push_back(outer * inner);
    }
    kernel = std::move(product);
  }

  Constant weights{type, {channels, grouped ? 1 : channels}, {}};
  weights.shape.insert(weights.shape.end(), kernelShape.begin(), kernelShape.end());
  for (int64_t channel = 0; channel < channels; ++channel) {
    // Without groups, each channel reads only itself: the diagonal of a square of kernels.
    if (!grouped && channel > 0)
      weights.values.resize(weights.values.size() + static_cast<size_t>(channels) * kernel.size());
    weights.values.insert(weights.values.end(), kernel.begin(), kernel.end());
  }
  const Value* padded = emitter.padded(data, edges);
  return emitter.op(transposed ? "ConvTranspose" : "Conv",
                    {padded, emitter.weights(std::move(weights))},
                    {{"group", grouped ? channels : 1},
                     {"kernel_shape", kernelShape},
                     {"strides", strides},
                     {"pads", cuts}});
}

}  // namespace

MaybeRewrite planSlice(const Problem& problem) {
  const Resize& resize = problem.resize;
  std::vector<Stride> strides;
  for (const size_t axis : resize.changedAxes()) {
    const auto stride = strideOf(resize, axis);
    if (!stride || (problem.opset < 10 && stride->step != 1)) return std::nullopt;
    strides.push_back(*stride);
  }
  if (strides.empty()) return std::nullopt;
  return Rewrite{.action = "replace it by one Slice an axis",
                 .emit = [strides](Emitter& emitter, const Value* data) {
                   for (const auto& [axis, begin, end, step] : strides)
                     data = emitter.sliced(data, axis, begin, end, step);
                   return data;
                 }};
}

MaybeRewrite planDepthToSpace(const Problem& problem) {
  constexpr int64_t kLargestBlock = 8;
  const Resize& resize = problem.resize;
  // ONNX Runtime's DepthToSpace has no other types.
  const bool typed = resize.type == ElementType::Float || resize.type == ElementType::Float16 ||
                     resize.type == ElementType::Double;
  const auto filters = typed && resize.rank() == 4 ? imageFilters(resize) : std::nullopt;
  if (!filters || !std::ranges::all_of(*filters, &Filter::repeatsEachInput)) return std::nullopt;
  const int64_t block = filters->front().up;
  if (block != filters->back().up || block > kLargestBlock) return std::nullopt;
  return Rewrite{.action = "replace it by Concat and DepthToSpace",
                 .emit = [block](Emitter& emitter, const Value* data) {
                   const Value* copies = emitter.concat(
                       Values(static_cast<size_t>(block * block), emitter.use(data)), 1);
                   return emitter.op("DepthToSpace", {emitter.use(copies)}, {{"blocksize", block}});
                 }};
}

MaybeRewrite planConvolution(const Problem& problem) {
  const Resize& resize = problem.resize;
  // Between Q and DQ, ONNX Runtime would quantize our weights by itself.
  const bool typed = (resize.type == ElementType::Float || resize.type == ElementType::Float16) &&
                     !resize.quantized;
  const bool fits = (resize.rank() <= 4 || !problem.targets.any(&Target::staysAtRank4)) &&
                    (resize.rank() == 4 || !problem.targets.any(&Target::convolvesOnlyImages));
  const auto filters = typed && fits ? imageFilters(resize) : std::nullopt;
  if (!filters || !resize.axes[1].input.isConstant() || resize.axes[1].input.is(0))
    return std::nullopt;
  const bool enlarges =
      std::ranges::any_of(*filters, [](const Filter& filter) { return filter.up > 1; });
  if (enlarges &&
      std::ranges::any_of(*filters, [](const Filter& filter) { return filter.down > 1; }))
    return std::nullopt;

  const int64_t channels = resize.axes[1].input.integer();
  const bool grouped = !problem.targets.any(&Target::wantsUngroupedConvolutions);
  double weights = static_cast<double>(channels) * static_cast<double>(grouped ? 1 : channels);
  std::vector<Window> windows;
  for (const Filter& filter : *filters) {
    windows.push_back(windowOf(filter, enlarges));
    weights *= static_cast<double>(windows.back().weights.size());
  }
  // A dense kernel costs as much as a real layer, so it is kept for plain repetition.
  const bool repeats = std::ranges::all_of(*filters, &Filter::repeatsEachInput);
  if (weights > kMostConvolutionWeights || (!grouped && !repeats)) return std::nullopt;
  // Other picks have weights of 0, which would turn a neighbour's infinity into NaN.
  const bool isSure =
      resize.rank() == 4 && (repeats || (resize.kernel.mode != Mode::Nearest &&
                                         !problem.targets.any(&Target::miscomputesPad)));
  return Rewrite{.action = std::string("replace it by a ") + (grouped ? "depthwise " : "") +
                           (enlarges ? "ConvTranspose" : "Conv"),
                 .emit =
                     [=, type = resize.type](Emitter& emitter, const Value* data) {
                       return addConvolution(emitter, data, windows, enlarges, channels, grouped,
                                             type);
                     },
                 .isLastResort = !isSure};
}

}  // namespace resize_fix
