#pragma once

#include "lib/resampler/lazy_tensor.h"
#include "lib/resampler/resampler.h"

// The reference implementation of each resampler. This is the only place that defines their
// meaning, and it shares no formula with the replacements. Where the specification is not precise,
// it follows ONNX Runtime's CPU provider, as PyTorch does.
namespace resize_fix {

// The output for these inputs, which must fit the operator. An element that has no defined value,
// as at a coordinate that is NaN, is NaN.
LazyTensor resampled(const ResamplerAttributes& attributes, std::vector<LazyTensor> inputs);

// The weights with which a GridSample reads one axis at one value of its grid. The row is empty
// where it reads only padding. Nothing if the result is not defined.
std::optional<Row> gridRow(const ResamplerAttributes& attributes, double value, ElementType type,
                           int64_t length);

// Where a RoiAlign samples one axis of one box, whose ends are not scaled yet.
class BoxSamples {
 public:
  BoxSamples(const ResamplerAttributes& attributes, double start, double end, ElementType type,
             int64_t bins);

  [[nodiscard]] double binWidth() const { return width_; }
  // The number of samples in each bin. Nothing if the box is not finite, or is absurdly large.
  [[nodiscard]] std::optional<int64_t> count() const { return count_; }
  [[nodiscard]] double coordinate(int64_t bin, int64_t sample) const;

 private:
  [[nodiscard]] double rounded(double value) const { return roundedTo(type_, value); }

  ElementType type_;
  double start_ = 0;
  double width_ = 0;
  std::optional<int64_t> count_;
};

}  // namespace resize_fix
