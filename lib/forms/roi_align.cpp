//   RoiAlign<avg>(x, boxes)  ->  the sum over each tap of Gather(x, its index) * its weight
//                            ->  rows @ x @ columns, with two matrices for each box
//
// The Gathers need a fixed number of samples in each bin. The matrices also serve sampling_ratio 0,
// where the size of a box decides that number.

#include "lib/forms/gather_taps.h"

namespace resize_fix {
namespace {

// The samples of all boxes along one axis. The arithmetic is in the order that runtimes use, since
// a sample counts for nothing once it is more than one pixel outside.
class BoxAxis {
 public:
  // The tensors are [R,bins,1], or with `liesLast` [R,1,bins].
  BoxAxis(const Resampler& node, const Number& data, const Number& boxes, size_t axis,
          bool liesLast)
      : node_(node),
        axis_(data, axis, data.type(), false),
        bins_(node.output[axis].factor),
        liesLast_(liesLast),
        start_(sliceAt(boxes, 1, axis == 2 ? 1 : 0)),
        extent_(sliceAt(boxes, 1, axis == 2 ? 3 : 2) - start_) {
    if (!node.halfPixel) extent_ = extent_.atLeast(1);
  }

  [[nodiscard]] const SampledAxis& axis() const { return axis_; }

  [[nodiscard]] AxisTaps taps() const {
    const auto count = static_cast<double>(node_.samplingRatio);
    AxisTaps all;
    for (int64_t sample = 0; sample < node_.samplingRatio; ++sample) {
      const Number x = coordinate(start_.like(static_cast<double>(sample)), start_.like(count));
      for (AxisTap tap : axis_.linearTaps(axis_.inside(x), true)) {
        tap.weight = tap.weight * (counts(x) / count);
        all.push_back(tap);
      }
    }
    return all;
  }

  // The weight of each input for each bin: [R,bins,inputs], or with `liesLast` [R,inputs,bins].
  [[nodiscard]] Number matrix() const {
    const Number inputs = lyingAlong(axis_.positions(), !liesLast_);
    const auto weightOf = [&](const Number& x) {
      return counts(x) * tent(axis_.inside(x) - inputs);
    };
    Number sum = start_.like(0);
    if (node_.samplingRatio > 0) {
      const Number count = start_.like(static_cast<double>(node_.samplingRatio));
      for (int64_t sample = 0; sample < node_.samplingRatio; ++sample)
        sum = sum + weightOf(coordinate(start_.like(static_cast<double>(sample)), count));
      return sum / count;
    }
    // If a bin has several samples, they lie more than half a pixel apart. So however large a box
    // is, an input gets its weight from at most four samples. They follow the last sample that is
    // too far before the input to reach it.
    constexpr int kNearSamples = 5;
    const Number wanted = sampleCount();
    const Number count = wanted.atLeast(1);
    const Number step = (width() / count).atLeast(0.5);
    const Number before = ((inputs - 1 - binStarts()) / step - 0.5).floor();
    const Number first = clamped(before, before.like(0), count - 1);
    for (int offset = 0; offset < kNearSamples; ++offset) {
      const Number sample = first + offset;
      sum = sum + clamped(wanted - sample, 0, 1) * weightOf(coordinate(sample, count));
    }
    return sum / count;
  }

 private:
  static Number lyingAlong(const Number& list, bool isLast) {
    return isLast ? reshaped(list, {1, 1, kRestDimension}) : reshaped(list, {1, kRestDimension, 1});
  }

  [[nodiscard]] Number width() const { return extent_ / bins_; }

  [[nodiscard]] Number binStarts() const {
    const Number bins = positionsBelow(start_.like(bins_), start_.type());
    return start_ + width() * lyingAlong(bins, liesLast_);
  }

  [[nodiscard]] Number coordinate(const Number& sample, const Number& count) const {
    return binStarts() + width() * (sample + 0.5) / count;
  }

  // The bin width, rounded up. A backend may divide by multiplying with a reciprocal, so the extent
  // is used to decide whether the width is exactly an integer.
  [[nodiscard]] Number sampleCount() const {
    const Number nearest = (width() + 0.5).floor();
    return nearest - clamped((nearest * bins_ - extent_).floor(), -1, 0);
  }

  // 1 for a coordinate from -1 to the axis's size, and otherwise 0.
  [[nodiscard]] Number counts(const Number& x) const {
    return clamped((x + 1).atMost(axis_.length() - x).floor() + 1, 0, 1);
  }

  const Resampler& node_;
  SampledAxis axis_;
  double bins_;
  bool liesLast_;
  // As [R,1,1].
  Number start_;
  Number extent_;
};

// How the graph gets the image of each box.
enum class Images : uint8_t { ByCast, ByGather, Unread };

class BoxPooler {
 public:
  BoxPooler(const Resampler& node, const std::vector<Number>& inputs, Images reading)
      : node_(node),
        data_(inputs[0]),
        boxes_(reshaped(inputs[1], {kRestDimension, 4, 1}) * node.spatialScale -
               (node.halfPixel ? 0.5 : 0)),
        rows_(node, data_, boxes_, 2, false),
        columns_(node, data_, boxes_, 3, true),
        images_(inputs[2]),
        reading_(reading) {}

  [[nodiscard]] Number byGather(PixelLayout layout) const {
    const int64_t bins = node_.outputHeight * node_.outputWidth;
    const Points points{{rows_.taps(), columns_.taps()},
                        {rows_.axis(), columns_.axis()},
                        imagesAs(ElementType::Int32),
                        data_.length(1).like(static_cast<double>(bins))};
    return reshaped(gatherTaps(data_, points, layout),
                    {kRestDimension, data_.length(1), node_.outputHeight, node_.outputWidth});
  }

  [[nodiscard]] Number byMatMul() const {
    const Number channels = data_.length(1);
    const Number height = data_.length(2);
    const Number width = data_.length(3);
    const Number allRows = data_.length(0) * height;
    // The images are stacked vertically, and each box has weights only on its own image.
    Number rows = rows_.matrix();
    if (const auto images = imagesAs(data_.type())) {
      const Number numbers = positionsBelow(data_.length(0), data_.type());
      const Number isOwn = tent(*images - reshaped(numbers, {1, 1, kRestDimension}));
      rows = reshaped(rows, {kRestDimension, node_.outputHeight, 1, height}) *
             reshaped(isOwn, {kRestDimension, 1, data_.length(0), 1});
    }
    const Number stacked =
        reshaped(transposed(data_, {0, 2, 1, 3}), {kRestDimension, channels * width});
    const Number pooled =
        stacked.then(op::MatMul{true}, {reshaped(rows, {kRestDimension, allRows})});
    const Number lines = reshaped(
        pooled, {kRestDimension, channels * static_cast<double>(node_.outputHeight), width});
    const Number bins = reshaped(lines.then(op::MatMul(), {columns_.matrix()}),
                                 {kRestDimension, node_.outputHeight, channels, node_.outputWidth});
    return transposed(bins, {0, 2, 1, 3});
  }

 private:
  [[nodiscard]] std::optional<Number> imagesAs(ElementType type) const {
    if (reading_ == Images::Unread) return std::nullopt;
    const Number images =
        reading_ == Images::ByCast
            ? images_.as(type)
            : positionsBelow(data_.length(0), type).then(op::Gather{0}, {images_});
    return reshaped(images, {kRestDimension, 1, 1});
  }

  const Resampler& node_;
  Number data_;
  // In pixels, as [R,4,1].
  Number boxes_;
  BoxAxis rows_;
  BoxAxis columns_;
  Number images_;
  Images reading_;
};

}  // namespace

Variants proposeForRoiAlign(Form form, const ResamplerProblem& problem) {
  // This many samples in each direction need 64 Gathers.
  constexpr int64_t kMostGatheredSamples = 4;
  const Resampler& node = problem.node;
  const bool gathers = form == Form::WeightedGather;
  if (gathers && (node.samplingRatio == 0 || node.samplingRatio > kMostGatheredSamples))
    return declined("its sampling_ratio is not 1, 2, 3 or 4");
  const Value* images = node.inputs[2].value;
  // With one image, the batch index is always 0. But if it is an input of the model, the graph
  // should still read it.
  const bool needsImages = !node.data[0].is(1);
  const bool isFed = images != nullptr && images->producer == nullptr && !node.inputs[2].stored;
  Variants variants;
  for (const Images reading : {Images::ByCast, Images::ByGather, Images::Unread}) {
    if (reading == Images::Unread ? needsImages : !needsImages && !isFed) continue;
    for (const PixelLayout layout : gatherLayoutsFor(problem)) {
      const char* action =
          gathers
              ? "replace it by Gather, Mul and Add for each sample"
              : "replace it by two MatMuls, whose work grows with the image and not with the boxes";
      variants.plans.push_back(planOf(problem, action, [&](const std::vector<Number>& inputs) {
        const BoxPooler pooler(node, inputs, reading);
        return gathers ? pooler.byGather(layout) : pooler.byMatMul();
      }));
      if (!gathers) break;
    }
  }
  return variants;
}

}  // namespace resize_fix
