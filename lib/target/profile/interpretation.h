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

  // Each has an index below this. Its lowest bit is `usesOutputOverInput`.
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

// Those that some backend has for a node with these attributes.
Interpretations possibleInterpretations(const Resize& resize);

// "nearest, half_pixel, ceil"
std::string attributesOf(const Resize& resize);
// What a profile has one set of interpretations for. That is the attributes, but many backends have
// other kernels for nearest by whole factors, and by one such factor for both height and width.
std::string kernelOf(const Resize& resize);

// Every way in which a backend may round a coordinate. Probes cannot show which one it has.
const std::vector<Arithmetic>& possibleArithmetics();

}  // namespace resize_fix
