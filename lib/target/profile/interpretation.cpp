#include "lib/target/profile/interpretation.h"

#include <fmt/format.h>

#include "lib/target/profile/kind.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

constexpr size_t kRoundings = static_cast<size_t>(Rounding::Legacy) + 1;
static_assert(spellings(Coordinates()).size() * kRoundings * 2 == Interpretation::kCount);

}  // namespace

size_t Interpretation::index() const {
  return (static_cast<size_t>(coordinates) * kRoundings + static_cast<size_t>(rounding)) * 2 +
         (usesOutputOverInput ? 1 : 0);
}

Interpretation Interpretation::at(size_t index) {
  return {static_cast<Coordinates>(index / 2 / kRoundings),
          static_cast<Rounding>(index / 2 % kRoundings), index % 2 == 1};
}

Interpretation Interpretation::of(const Resize& resize) {
  return {resize.kernel.coordinates,
          traits::nearest(resize) ? resize.kernel.rounding : Rounding::Floor, false};
}

std::string Interpretation::text(Mode mode) const {
  std::string text(spell(coordinates));
  if (mode == Mode::Nearest)
    text += fmt::format(", {}",
                        rounding == Rounding::Legacy ? "floor up and ceil down" : spell(rounding));
  return usesOutputOverInput ? text + ", output over input" : text;
}

Resize Interpretation::appliedTo(Resize resize) const {
  resize.kernel.coordinates = coordinates;
  if (traits::nearest(resize)) resize.kernel.rounding = rounding;
  if (usesOutputOverInput) traits::useOutputOverInput(resize);
  return resize;
}

Interpretations possibleInterpretations(const Resize& resize) {
  using enum Coordinates;
  const Interpretation own = Interpretation::of(resize);
  Interpretations possible;
  for (size_t index = 0; index < possible.size(); ++index) {
    const Interpretation each = Interpretation::at(index);
    const bool isCommon =
        std::ranges::count(std::array{Asymmetric, HalfPixel, AlignCorners}, each.coordinates) > 0;
    possible[index] = (isCommon || each.coordinates == own.coordinates) &&
                      (each.rounding == own.rounding ||
                       (traits::nearest(resize) && each.rounding != Rounding::Legacy));
  }
  return possible;
}

std::string attributesOf(const Resize& resize) {
  const Mode mode = resize.kernel.mode;
  if (resize.isUpsample || resize.opset < 11)
    return fmt::format("{}, {}", spell(mode), resize.isUpsample ? "Upsample" : "Resize-10");
  return fmt::format("{}, {}", resize.kernel.antialias ? "antialias" : spell(mode),
                     Interpretation::of(resize).text(mode));
}

std::string kernelOf(const Resize& resize) {
  if (layoutOf(resize).starts_with("NHWC")) return attributesOf(resize) + ", NHWC";
  if (!traits::nearest(resize) || !traits::hasWholeFactors(resize)) return attributesOf(resize);
  const bool isSquare = resize.rank() == 4 && resize.changedAxes() == std::vector<size_t>{2, 3} &&
                        resize.roughScale(2) == resize.roughScale(3);
  return attributesOf(resize) + (isSquare ? ", one whole factor" : ", whole factors");
}

const std::vector<Arithmetic>& possibleArithmetics() {
  static const std::vector<Arithmetic> kAll =
      std::vector<Arithmetic>{Arithmetic::Exact, Arithmetic::Float32Throughout} +
      traits::anyFloat32();
  return kAll;
}

}  // namespace resize_fix
