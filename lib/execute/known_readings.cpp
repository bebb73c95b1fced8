#include "lib/execute/known_readings.h"

namespace resize_fix {
namespace {

using enum Coordinates;
using enum Quirks::Scale;

Kernel nearest(Coordinates coordinates, Rounding rounding, Quirks quirks = {}) {
  return {.coordinates = coordinates, .rounding = rounding, .quirks = quirks};
}

// If PyTorch and OpenCV are given an output size, they compute the scale from the dimensions. If
// they are given a scale factor, they use that factor.
std::vector<KnownReading> nearestOfLibraries() {
  using enum Rounding;
  constexpr auto kInFloat32 = Quirks::Step::Float32;
  return {{nearest(Asymmetric, Floor), "OpenCV's nearest"},
          {nearest(Asymmetric, Floor, {OfLengths}), "OpenCV's nearest"},
          {nearest(HalfPixel, PreferCeil), ""},
          {nearest(AlignCorners, PreferCeil), ""},
          {nearest(HalfPixel, PreferCeil, {OfLengths, Quirks::Step::Summed}), "Pillow's nearest"},
          {nearest(Asymmetric, Floor, {Given, kInFloat32}), "PyTorch's nearest"},
          {nearest(Asymmetric, Floor, {OfLengths, kInFloat32}), "PyTorch's nearest"},
          {nearest(Asymmetric, Floor, {OfLengths, kInFloat32}), "TensorFlow 1's nearest"},
          {nearest(HalfPixel, PreferCeil, {Given, kInFloat32}), "PyTorch's nearest-exact"},
          {nearest(HalfPixel, PreferCeil, {OfLengths, kInFloat32}), "PyTorch's nearest-exact"},
          {nearest(HalfPixel, PreferCeil, {OfLengths, kInFloat32}), "TensorFlow 2's nearest"},
          {nearest(AlignCorners, PreferCeil, {Given, kInFloat32}),
           "TensorFlow 1's nearest with align_corners"}};
}

std::vector<KnownReading> blendsOfLibraries(Mode mode) {
  const std::string word = mode == Mode::Linear ? "bilinear" : "bicubic";
  const auto plain = [&](Coordinates coordinates, Quirks::Scale scale) {
    return Kernel{.mode = mode, .coordinates = coordinates, .quirks = {scale}};
  };
  // With a = -0.5, and weights that are normalized at the border.
  const auto filter = [&](bool antialias, Quirks::Scale scale) {
    return Kernel{.mode = mode,
                  .cubicA = mode == Mode::Cubic ? -0.5F : Kernel().cubicA,
                  .excludeOutside = true,
                  .antialias = antialias,
                  .quirks = {scale}};
  };
  return {{plain(HalfPixel, Given), "PyTorch's " + word},
          {plain(HalfPixel, Given), "OpenCV's " + word},
          {plain(HalfPixel, OfLengths), "PyTorch's " + word},
          {plain(HalfPixel, OfLengths), "OpenCV's " + word},
          {plain(AlignCorners, Given), "PyTorch's " + word + " with align_corners"},
          {plain(AlignCorners, Given), "TensorFlow 1's " + word + " with align_corners"},
          {plain(Asymmetric, OfLengths), "TensorFlow 1's " + word},
          {filter(false, OfLengths), "TensorFlow 2's " + word},
          {filter(true, Given), "PyTorch's " + word + " with antialias"},
          {filter(true, OfLengths), "Pillow's " + word},
          {filter(true, OfLengths), "PyTorch's " + word + " with antialias"},
          {filter(true, OfLengths), "TensorFlow 2's " + word + " with antialias"},
          {filter(true, OfCorners), "PyTorch's " + word + " with antialias and align_corners"}};
}

}  // namespace

std::vector<KnownReading> knownReadings(Mode mode) {
  std::vector<KnownReading> readings =
      mode == Mode::Nearest ? nearestOfLibraries() : blendsOfLibraries(mode);
  for (const Coordinates coordinates :
       {HalfPixel, Asymmetric, AlignCorners, PytorchHalfPixel, HalfPixelSymmetric}) {
    // Two bits select the rounding, or antialias and exclude_outside. A third selects the cubic
    // coefficient.
    for (unsigned bits = 0; bits < (mode == Mode::Cubic ? 8U : 4U); ++bits) {
      const Kernel blend{.mode = mode,
                         .coordinates = coordinates,
                         .cubicA = (bits & 4U) != 0 ? -0.5F : Kernel().cubicA,
                         .excludeOutside = (bits & 1U) != 0,
                         .antialias = (bits & 2U) != 0};
      readings.push_back(
          {mode == Mode::Nearest ? nearest(coordinates, static_cast<Rounding>(bits)) : blend, ""});
    }
  }
  return readings;
}

}  // namespace resize_fix
