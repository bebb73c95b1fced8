//   Resize<linear>(x, 2)  ->  ConvTranspose(Pad<edge>(x), [1/4, 3/4, 3/4, 1/4], strides = 2)
//
// A table that repeats is a convolution of each channel, for any length. One that shrinks is a
// Conv.

#include "lib/forms/filter.h"
#include "lib/forms/forms.h"

namespace resize_fix {
namespace {

constexpr double kMostWeights = 1 << 22;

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

}  // namespace

Variants convolution(const Problem& problem) {
  const Resize& resize = problem.resize;
  if (resize.type != ElementType::Float && resize.type != ElementType::Float16)
    return declined("it is not for {}", nameOf(resize.type));
  if (resize.quantized)
    return declined("between Q and DQ, ONNX Runtime would quantize its weights");
  const std::vector<Filter> filters = Filter::ofImage(resize);
  if (filters.empty() || filters.size() > 3)
    return declined("it does not scale up to three image axes by k or 1/k");
  if (!resize.axes[1].input.isConstant() || resize.axes[1].input.is(0))
    return declined("its channel count is not known");
  const bool enlarges = std::ranges::max(filters, {}, &Filter::up).up > 1;
  if (enlarges && std::ranges::max(filters, {}, &Filter::down).down > 1)
    return declined("one axis grows and another shrinks");

  const int64_t channels = resize.axes[1].input.integer();
  op::Conv conv{enlarges, channels, {}, Integers(2 * filters.size())};
  op::Pad edges{Integers(2 * resize.rank(), 0)};
  Constant weights{resize.type, {channels, 1}, {}};
  Numbers kernel{1};
  for (size_t axis = 0; axis < filters.size(); ++axis) {
    const Window window = windowOf(filters[axis], enlarges);
    if (static_cast<double>(channels) * static_cast<double>(kernel.size() * window.weights.size()) >
        kMostWeights)
      return declined("it would take more than {} weights", kMostWeights);
    edges.pads[axis + 2] = window.padBefore;
    edges.pads[resize.rank() + axis + 2] = window.padAfter;
    conv.pads[axis] = conv.pads[filters.size() + axis] = window.cut;
    conv.strides.push_back(window.stride);
    weights.shape.push_back(std::ssize(window.weights));
    for (const double outer : std::exchange(kernel, {})) {
      for (const double inner : window.weights) kernel.push_back(outer * inner);
    }
  }
  for (int64_t channel = 0; channel < channels; ++channel)
    weights.values.insert(weights.values.end(), kernel.begin(), kernel.end());
  Plan plan = Plan::startOf(resize);
  if (std::ranges::max(edges.pads) > 0) plan.then(edges);
  plan.then(conv, std::move(weights));
  return only(std::move(plan), enlarges ? "replace it by a depthwise ConvTranspose"
                                        : "replace it by a depthwise Conv");
}

}  // namespace resize_fix
