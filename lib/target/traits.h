#pragma once

#include <initializer_list>

#include "lib/target/target.h"

// The words that backend descriptions are written in.
namespace resize_fix::traits {

using Limits = std::vector<Limit>;
using Misreadings = std::vector<Misreading>;

inline bool nearest(const Resize& resize) {
  return resize.kernel.mode == Mode::Nearest;
}
inline bool linear(const Resize& resize) {
  return resize.kernel.mode == Mode::Linear;
}
inline bool cubic(const Resize& resize) {
  return resize.kernel.mode == Mode::Cubic;
}
inline bool antialiased(const Resize& resize) {
  return resize.kernel.antialias;
}
inline bool excludesOutside(const Resize& resize) {
  return resize.kernel.excludeOutside;
}
inline bool crops(const Resize& resize) {
  return resize.kernel.coordinates == Coordinates::Crop;
}
inline bool upsample(const Resize& resize) {
  return resize.isUpsample;
}
inline bool resize10(const Resize& resize) {
  return !resize.isUpsample && resize.opset < 11;
}
inline bool listsAxes(const Resize& resize) {
  return resize.spelling.axes.has_value();
}
inline bool always(const Resize& /*resize*/) {
  return true;
}

bool coordinatesIn(const Resize& resize, std::initializer_list<Coordinates> values);
bool roundingIn(const Resize& resize, std::initializer_list<Rounding> values);
// An unknown type is given the benefit of the doubt.
bool typeIn(const Resize& resize, std::initializer_list<ElementType> types);
// Whether the axis is known to change. One whose request the run decides is taken not to.
bool changes(const Resize& resize, size_t axis);
bool shrinks(const Resize& resize, size_t axis);
bool changesBatchOrChannels(const Resize& resize);
// Whether some output lies outside the input, or may.
bool extrapolates(const Resize& resize);

constexpr Limit kShrinkingCubicBetweenTransposes{
    Failure::Refused,
    "shrinking cubic between two Transposes, which ONNX Runtime's optimizer turns into NHWC",
    [](const Resize& resize) {
      return cubic(resize) && resize.betweenTransposes && !antialiased(resize) &&
             (shrinks(resize, 2) || shrinks(resize, 3));
    }};

extern const Misreading kUsesOutputOverInput;
extern const Misreading kReadsResize10AsOpset11;

// Replaces the scales by the lengths that they give.
void useOutputOverInput(Resize& resize);

// ONNX Runtime's CPU provider, which other targets run on too. `version` is as in Release.
Release onnxRuntimeCpu(std::string_view version, Basis basis);
// Linear or cubic along axes that no release of it takes.
bool interpolatesUnusualAxes(const Resize& resize);

// What ONNX Runtime's QNN provider asks of a node, whichever backend it is for.
Limits qnnProviderLimits();

}  // namespace resize_fix::traits
