//   Resize<linear>(x, 2)  ->  ConvTranspose(Pad<edge>(x), [1/4, 3/4, 3/4, 1/4], strides = 2)
//
// A table that repeats is a convolution of each channel, for any size. One that shrinks is a
// Conv. For a fraction such as 3/2, a Slice keeps every second output of a ConvTranspose by 3.

#include <ranges>

#include "lib/forms/axis_tables.h"
#include "lib/forms/filter.h"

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

// There is one filter per image axis, and they all enlarge or all shrink. Returns false if the
// convolution needs too many weights.
bool addConvolution(Plan& plan, const Resize& resize, const std::vector<Filter>& filters) {
  const bool enlarges = std::ranges::max(filters, {}, &Filter::up).up > 1;
  const int64_t channels = resize.axes[1].input.integer();
  op::Conv conv{enlarges, channels, {}, Integers(2 * filters.size())};
  op::Pad edges{Integers(2 * resize.rank(), 0)};
  Constant weights{resize.type, {channels, 1}, {}};
  Numbers kernel{1};
  for (size_t axis = 0; axis < filters.size(); ++axis) {
    const Window window = windowOf(filters[axis], enlarges);
    if (static_cast<double>(channels) * static_cast<double>(kernel.size() * window.weights.size()) >
        kMostWeights)
      return false;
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
  if (std::ranges::max(edges.pads) > 0) plan.then(edges);
  plan.then(conv, std::move(weights));
  return true;
}

bool addOneAxis(Plan& plan, const Resize& resize, size_t axis, const Filter& filter) {
  std::vector<Filter> filters(resize.rank() - 2);
  Filter& own = filters[axis - 2] = filter;
  if (filter.up == 1 || filter.down == 1) return addConvolution(plan, resize, filters);
  const auto cost = [&](int64_t start) {
    const Filter enlarging = filter.enlargingFrom(start);
    return std::pair(enlarging.taps(), std::abs(2 * enlarging.first + enlarging.taps() - 1));
  };
  const int64_t start = std::ranges::min(std::views::iota(int64_t{0}, filter.down), {}, cost);
  own = filter.enlargingFrom(start);
  if (!addConvolution(plan, resize, filters)) return false;
  plan.then(everyPeriod(axis, start, filter.down));
  return true;
}

}  // namespace

static Variants convolution(const Problem& problem) {
  const Resize& resize = problem.resize;
  if (resize.type != ElementType::Float && resize.type != ElementType::Float16)
    return declined("it is not for {}", nameOf(resize.type));
  if (resize.quantized)
    return declined("between Q and DQ, ONNX Runtime would quantize its weights");
  const std::vector<Filter> filters = Filter::ofImage(resize);
  if (filters.empty() || filters.size() > 3)
    return declined("it does not scale up to three image axes by small fractions");
  if (!resize.axes[1].input.isConstant() || resize.axes[1].input.is(0))
    return declined("its channel count is not known");
  const bool enlarges = std::ranges::max(filters, {}, &Filter::up).up > 1;
  const bool goesByAxis = enlarges && std::ranges::max(filters, {}, &Filter::down).down > 1;
  if (goesByAxis && resize.hasTables()) return declined("one axis grows and another shrinks");

  Plan plan = Plan::startOf(resize);
  const auto addAxis = [&](size_t axis) {
    return addOneAxis(plan, resize, axis, filters[axis - 2]);
  };
  if (!(goesByAxis ? std::ranges::all_of(cheapestOrder(resize), addAxis)
                   : addConvolution(plan, resize, filters)))
    return declined("it would take more than {} weights", kMostWeights);
  if (goesByAxis) return only(std::move(plan), "replace it by one depthwise convolution per axis");
  return only(std::move(plan), enlarges ? "replace it by a depthwise ConvTranspose"
                                        : "replace it by a depthwise Conv");
}

const RuleInfo rules::kConvTranspose{
    .rule = Rule::ConvTranspose,
    .code = "RF606",
    .name = "conv-transpose",
    .severity = Severity::Note,
    .summary = "Replacement: ConvTranspose or Conv, where the table repeats",
    .explanation = R"(
It is depthwise, and needs a known channel count. Dimensions may be dynamic, for scales of k, 1/k or a fraction
such as 3/2, up to 8 over 16. It takes
no nearest node whose kernel would hold a 0, since that turns an infinity beside a copied input into NaN.)",
    .example = {.options = "--target no-resize --select conv-transpose", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

const FormInfo forms::kConvTranspose{.rule = Rule::ConvTranspose, .propose = convolution};

}  // namespace resize_fix
