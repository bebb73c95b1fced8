#include "lib/forms/gather_taps.h"

namespace resize_fix {
namespace {

// Backends multiply slowly along a last axis that is shorter than this.
constexpr double kManyChannels = 16;

bool hasFewChannels(const Terms& data) {
  return data[1].isConstant() && data[1].factor < kManyChannels;
}

class TapGatherer {
 public:
  TapGatherer(const Number& data, const Points& points, PixelLayout layout)
      : points_(points),
        layout_(layout),
        channels_(data.length(1)),
        endsInPoints_(layout != PixelLayout::Rows || hasFewChannels(data.shape())),
        pixels_(laidOut(data)) {}

  [[nodiscard]] Number sum() const {
    const bool readsImage = points_.image && layout_ != PixelLayout::Elements;
    const Number total =
        sumFrom(0, readsImage ? *points_.image : points_.axes[0].count().like(0), pixels_.like(1));
    if (layout_ == PixelLayout::Elements) return total;
    if (endsInPoints_)
      return transposed(reshaped(total, {channels_, kRestDimension, points_.perGroup}), {1, 0, 2});
    return transposed(reshaped(total, {kRestDimension, points_.perGroup, channels_}), {0, 2, 1});
  }

 private:
  [[nodiscard]] Number laidOut(const Number& data) const {
    const Dimension pixels = orRest(productOf(data, 2, data.shape().size()));
    const Number planes = reshaped(data, {kSameDimension, kSameDimension, pixels});
    if (layout_ == PixelLayout::Elements) return planes;
    if (layout_ == PixelLayout::Rows)
      return reshaped(transposed(planes, {0, 2, 1}), {kRestDimension, channels_});
    return reshaped(transposed(planes, {1, 0, 2}), {channels_, kRestDimension});
  }

  // `index` and `weight` are those of the taps on the axes before this one. The sums are nested, so
  // that a runtime holds few terms at once, in whichever order it computes them.
  [[nodiscard]] Number sumFrom(size_t axis, const Number& index, const Number& weight) const {
    if (axis == points_.axes.size()) return weighed(gathered(index), weight);
    const Number start = index * points_.axes[axis].count();
    Number sum = pixels_.like(0);
    for (const AxisTap& tap : points_.taps[axis])
      sum = sum + sumFrom(axis + 1, start + tap.index, weight * tap.weight);
    return sum;
  }

  [[nodiscard]] Number gathered(const Number& index) const {
    if (layout_ == PixelLayout::Elements) {
      const int64_t channels = toInteger(channels_.known().value());
      return pixels_.then(op::GatherElements{2},
                          {channels > 1 ? index.then(op::Expand{{1, channels, 1}}) : index});
    }
    const Number list = reshaped(index, {kRestDimension});
    if (layout_ == PixelLayout::LastAxis) return pixels_.then(op::Gather{1}, {list});
    const Number rows = pixels_.then(op::Gather{0}, {list});
    return endsInPoints_ ? transposed(rows, {1, 0}) : rows;
  }

  [[nodiscard]] Number weighed(const Number& values, Number weight) const {
    if (layout_ != PixelLayout::Elements)
      weight = endsInPoints_ ? reshaped(weight, {1, kRestDimension})
                             : reshaped(weight, {kRestDimension, 1});
    return points_.masks && !weight.known() ? values.then(op::Mask(), {weight}) : values * weight;
  }

  const Points& points_;
  PixelLayout layout_;
  Number channels_;
  // Whether the gathered values are summed with the points on the last axis, and not the channels.
  bool endsInPoints_;
  Number pixels_;
};

}  // namespace

std::vector<PixelLayout> gatherLayoutsFor(const ResamplerProblem& problem) {
  using enum PixelLayout;
  const Resampler& node = problem.node;
  const bool isNarrow = hasFewChannels(node.data);
  std::vector layouts = problem.prefersLastAxis && isNarrow ? std::vector{LastAxis, Rows}
                                                            : std::vector{Rows, LastAxis};
  // GatherElements does not suit boxes, which may read any image, or stored indices, which would be
  // repeated for each channel.
  if (!node.is(Resampler::Kind::GridSample) || !node.data[1].isConstant() || node.inputs[1].stored)
    return layouts;
  // On a small tensor any layout is fast, and this one works at any batch size.
  constexpr int64_t kFewElements = 1 << 16;
  const bool isSmall =
      Facts{node.type(), {{node.output.begin() + 1, node.output.end()}}}.elementCount().value_or(
          INT64_MAX) <= kFewElements;
  layouts.insert(
      (isNarrow || isSmall) && !problem.prefersLastAxis ? layouts.begin() : layouts.end(),
      Elements);
  return layouts;
}

Number gatherTaps(const Number& data, const Points& points, PixelLayout layout) {
  return TapGatherer(data, points, layout).sum();
}

}  // namespace resize_fix
