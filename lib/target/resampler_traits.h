#pragma once

#include "lib/target/target.h"

// The predicates and limits that backend descriptions use for resampling nodes other than Resize.
namespace resize_fix::traits {

using ResamplerLimits = std::vector<ResamplerLimit>;

inline bool gridSample(const Resampler& node) {
  return node.is(Resampler::Kind::GridSample);
}
inline bool affineGrid(const Resampler& node) {
  return node.is(Resampler::Kind::AffineGrid);
}
inline bool roiAlign(const Resampler& node) {
  return node.is(Resampler::Kind::RoiAlign);
}
inline bool isOperator(const Resampler& node) {
  return !node.is(Resampler::Kind::Interpolation);
}
inline bool samplesCubic(const Resampler& node) {
  return gridSample(node) && node.mode == Mode::Cubic;
}
inline bool reflects(const Resampler& node) {
  return gridSample(node) && node.padding == Padding::Reflection;
}
inline bool samplesNoImage(const Resampler& node) {
  return gridSample(node) && node.rank() != 0 && node.rank() != 4;
}
inline bool microsoft(const Resampler& node) {
  return node.isMicrosoft;
}
inline bool poolsMax(const Resampler& node) {
  return roiAlign(node) && node.takesMax;
}
inline bool hasDoubles(const Resampler& node) {
  return isOperator(node) && node.type() == ElementType::Double;
}
inline bool omitsSamplingRatio(const Resampler& node) {
  return roiAlign(node) && !node.writtenAttributes.contains("sampling_ratio");
}
inline bool roiAlign10(const Resampler& node) {
  return roiAlign(node) && node.opset < 16;
}
// Whether an interpolation has one of these operators.
bool chainHas(const Resampler& node, std::initializer_list<std::string_view> operators);
inline bool hasGatherNd(const Resampler& node) {
  return chainHas(node, {"GatherND"});
}
// Whether a nearest GridSample has a constant grid with a point exactly halfway between two pixels.
bool hasStoredTie(const Resampler& node);
// Whether a RoiAlign may have a sample more than one pixel above or to the left of its image.
bool mayReachBeforeImage(const Resampler& node);

constexpr ResamplerLimit kNoMicrosoftGridSample{Failure::Refused, "com.microsoft's GridSample",
                                                microsoft};
constexpr ResamplerLimit kNoAffineGrid{Failure::Refused, "AffineGrid", affineGrid};
constexpr ResamplerLimit kNoRoiAlign{Failure::Refused, "RoiAlign", roiAlign};
constexpr ResamplerLimit kSamplesOnlyImages{Failure::Refused, "a GridSample at any rank but 4",
                                            samplesNoImage};
constexpr ResamplerLimit kNoMisnamedMode{
    Failure::Refused, "a GridSample whose mode has the name that it has in another opset",
    [](const Resampler& node) { return node.hasMisnamedMode; }};
constexpr ResamplerLimit kWrongForCubicAtBorder{
    Failure::Miscomputed, "a cubic GridSample with border padding",
    [](const Resampler& node) { return samplesCubic(node) && node.padding == Padding::Border; }};
constexpr ResamplerLimit kReadsAbsentRatioAsOne{
    Failure::Miscomputed, "a RoiAlign without a sampling_ratio, which it takes for 1",
    omitsSamplingRatio};
constexpr ResamplerLimit kReadsRoiAlign10AsHalfPixel{
    Failure::Miscomputed, "a RoiAlign before opset 16, which it shifts by half a pixel",
    roiAlign10};
constexpr ResamplerLimit kRoundsTiesAwayFromZero{
    Failure::Miscomputed,
    "a nearest GridSample whose constant grid has ties, which it rounds away from zero",
    hasStoredTie};
constexpr ResamplerLimit kLeavesOperatorsToCpu{Failure::LeftToCpu,
                                               "GridSample, AffineGrid and RoiAlign", isOperator};
constexpr ResamplerLimit kLeavesAffineGridToCpu{Failure::LeftToCpu, "AffineGrid", affineGrid};
constexpr ResamplerLimit kLeavesGatherNdToCpu{Failure::LeftToCpu,
                                              "the GatherND of an interpolation", hasGatherNd};

// The limits of ONNX Runtime's CPU provider. They also apply when it runs a node for another
// provider.
ResamplerLimits onnxRuntimeResamplerLimits();
// The limits of ONNX Runtime's QNN provider, which apply to every QNN backend.
ResamplerLimits qnnProviderResamplerLimits();

}  // namespace resize_fix::traits
