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

  Number sum() && {
    const bool readsImage = points_.image && layout_ != PixelLayout::Elements;
    addTaps(0, readsImage ? *points_.image : points_.axes[0].count().like(0), pixels_.like(1));
    const Number total = total_.value();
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

  // `index` and `weight` are those of the taps on the axes before this one.
  void addTaps(size_t axis, const Number& index, const Number& weight) {
    if (axis == points_.axes.size()) {
      const Number term = weighed(gathered(index), weight);
      total_ = total_ ? *total_ + term : term;
      return;
    }
    Number start = index * points_.axes[axis].count();
    if (layout_ == PixelLayout::Elements && axis + 1 == points_.axes.size() && axis > 0)
      start = forEachChannel(start);
    for (const AxisTap& tap : points_.taps[axis]) addTaps(axis + 1, start + tap.index, weight * tap.weight);
  }

  [[nodiscard]] Number forEachChannel(const Number& index) const {
    const int64_t channels = toInteger(channels_.known().value());
    return index.shape()[1].is(static_cast<double>(channels)) ? index
                                                              : index.then(op::Expand{{1, channels, 1}});
  }

  [[nodiscard]] Number gathered(const Number& index) const {
    if (layout_ == PixelLayout::Elements)
      return pixels_.then(op::GatherElements{2}, {forEachChannel(index)});
    const Number list = reshaped(index, {kRestDimension});
    if (layout_ == PixelLayout::LastAxis) return pixels_.then(op::Gather{1}, {list});
    const Number rows = pixels_.then(op::Gather{0}, {list});
    return endsInPoints_ ? transposed(rows, {1, 0}) : rows;
  }

  [[nodiscard]] Number weighed(const Number& values, Number weight) const {
    if (layout_ != PixelLayout::Elements)
      weight = endsInPoints_ ? reshaped(weight, {1, kRestDimension}) : reshaped(weight, {kRestDimension, 1});
    return points_.masks && !weight.known() ? values.then(op::Mask(), {weight}) : values * weight;
  }

  const Points& points_;
  PixelLayout layout_;
  Number channels_;
  // What is gathered is added up with the points on its last axis, and not the channels.
  bool endsInPoints_;
  Number pixels_;
  std::optional<Number> total_;
};

}  // namespace

std::vector<PixelLayout> gatherLayoutsFor(const ResamplerProblem& problem) {
  using enum PixelLayout;
  if (problem.prefersLastAxis && hasFewChannels(problem.node.data)) return {LastAxis, Rows};
  return {Rows, LastAxis};
}

Number gatherTaps(const Number& data, const Points& points, PixelLayout layout) {
  return TapGatherer(data, points, layout).sum();
}

}  // namespace resize_fix
