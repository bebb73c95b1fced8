#pragma once

#include "lib/forms/resampler_forms.h"
#include "lib/forms/sampled_axis.h"

namespace resize_fix {

// How the pixels of data [N,C,...] are gathered. tests/benchmarks has the times.
enum class PixelLayout : uint8_t {
  // GatherElements on [N,C,pixels]. It does not need the batch size, and is fast in ONNX Runtime.
  Elements,
  // Gather on [N*pixels,C], which copies all channels of a pixel at once.
  Rows,
  // Gather on [C,N*pixels], which OpenVINO does with vector instructions.
  LastAxis,
};

// The layouts that suit the node, in the order to try them.
std::vector<PixelLayout> gatherLayoutsFor(const ResamplerProblem& problem);

// G groups of P points each, such as the images of a batch, or boxes.
struct Points {
  // One for each spatial axis. Their tensors broadcast to [G,1,P], or to [G,rows,columns].
  std::vector<AxisTaps> taps;
  std::vector<SampledAxis> axes;
  // The image that each group reads, in int32 as [G,1,1]. Nothing if there is only one.
  std::optional<Number> image;
  Number perGroup;
  // All weights are 0 or 1, and a weight of 0 is to give 0 even for an infinity.
  bool masks = false;
};

// The weighted sum of all combinations of taps, as [G,C,P].
Number gatherTaps(const Number& data, const Points& points, PixelLayout layout);

}  // namespace resize_fix
