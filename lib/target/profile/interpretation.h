#pragma once

#include <bitset>
#include <string>

#include "lib/resize/resize.h"

namespace resize_fix {

// One way in which a backend may sample a Resize, whatever its attributes say.
struct Interpretation {
  Coordinates coordinates;
  // It is Rounding::Floor unless the mode is nearest.
  Rounding rounding;
  // It discards the scale, and uses the output's size over the input's.
  bool usesOutputOverInput;

  // Each interpretation has an index below kCount. The lowest bit of the index is
  // `usesOutputOverInput`.
  static constexpr size_t kCount = 70;
  [[nodiscard]] size_t index() const;
  static Interpretation at(size_t index);
  // What the node's own attributes say.
  static Interpretation of(const Resize& resize);

  // "asymmetric, floor, output over input", as a profile stores it.
  [[nodiscard]] std::string text(Mode mode) const;
  [[nodiscard]] Resize appliedTo(Resize resize) const;
};

using Interpretations = std::bitset<Interpretation::kCount>;

// The interpretations that some backend has for a node with these attributes.
Interpretations possibleInterpretations(const Resize& resize);

// "nearest, half_pixel, ceil"
std::string attributesOf(const Resize& resize);
// The key under which a profile stores one set of interpretations. It consists of the attributes,
// and also marks NHWC, nearest by whole factors, and by the same whole factor for height and width,
// because many backends have separate kernels for those cases.
std::string kernelOf(const Resize& resize);

// Every way in which a backend may round a coordinate. Probes cannot show which one it has.
const std::vector<Arithmetic>& possibleArithmetics();

}  // namespace resize_fix
