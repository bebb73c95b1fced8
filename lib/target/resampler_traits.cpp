#include "lib/target/resampler_traits.h"

#include <cmath>

namespace resize_fix::traits {

bool chainHas(const Resampler& node, std::initializer_list<std::string_view> operators) {
  return std::ranges::any_of(node.chain, [&](const Node* each) { return each->is(operators); });
}

bool hasStoredTie(const Resampler& node) {
  const auto& grid = node.inputs.back().stored;
  if (!gridSample(node) || node.mode != Mode::Nearest || !grid || node.rank() == 0) return false;
  for (size_t index = 0; index < grid->values.size(); ++index) {
    const Term& length = node.data[node.rank() - 1 - index % (node.rank() - 2)];
    const double x = (grid->values[index] + 1) / 2 * (length.factor - (node.alignCorners ? 1 : 0));
    const double fraction = x - std::floor(x + (node.alignCorners ? 0 : 0.5));
    if (length.isConstant() && std::abs(fraction - (node.alignCorners ? 0.5 : 0)) < 1e-5)
      return true;
  }
  return false;
}

bool mayReachBeforeImage(const Resampler& node) {
  if (!roiAlign(node)) return false;
  const auto& boxes = node.inputs[1].stored;
  return !boxes || std::ranges::any_of(boxes->values, [&](double end) {
    return end * node.spatialScale - (node.halfPixel ? 0.5 : 0) < -1;
  });
}

ResamplerLimits onnxRuntimeResamplerLimits() {
  return {kNoMisnamedMode,
          {Failure::Refused, "RoiAlign from opset 22",
           [](const Resampler& node) { return roiAlign(node) && node.opset >= 22; }},
          {Failure::Refused, "a GridSample of doubles before opset 20", [](const Resampler& node) {
             return gridSample(node) && hasDoubles(node) && (node.opset < 20 || node.isMicrosoft);
           }}};
}

ResamplerLimits qnnProviderResamplerLimits() {
  return {
      kNoMisnamedMode,
      kLeavesAffineGridToCpu,
      {Failure::LeftToCpu, "a cubic GridSample", samplesCubic},
      kSamplesOnlyImages,
      {Failure::LeftToCpu, "RoiAlign in max mode", poolsMax},
      kReadsRoiAlign10AsHalfPixel,
  };
}

}  // namespace resize_fix::traits
