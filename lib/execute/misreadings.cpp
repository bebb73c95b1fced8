#include "lib/execute/misreadings.h"

#include <fmt/format.h>

#include "lib/resize/compare.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

void addKnown(const Resize& resize, std::vector<Misread>& all) {
  using namespace traits;
  const auto add = [&](const Misreading& misreading) {
    Misread misread{std::string(misreading.what), resize};
    misreading.apply(misread.resize);
    if (std::ranges::count(all, misread.what, &Misread::what) == 0) all.push_back(misread);
  };
  for (const Misreading& each :
       {kUsesOutputOverInput, kIgnoresAntialias, kIgnoresExcludeOutside, kIgnoresCubicCoefficient})
    add(each);
  for (const Target& target : allTargets()) {
    for (const Release& release : target.releases) std::ranges::for_each(release.misreadings, add);
  }
}

void addOtherAttributes(const Resize& resize, std::vector<Misread>& all) {
  const Kernel& own = resize.kernel;
  const auto add = [&](const Kernel& kernel) {
    std::string what = "samples as";
    if (kernel.mode != own.mode) what += fmt::format(" {}", spell(kernel.mode));
    what += fmt::format(" {}", spell(kernel.coordinates));
    if (kernel.mode == Mode::Nearest) what += fmt::format(" with {}", spell(kernel.rounding));
    all.emplace_back(Misread{what, resize}).resize.kernel = kernel;
  };
  using enum Coordinates;
  for (const Mode mode : {own.mode, own.mode == Mode::Linear ? Mode::Nearest : Mode::Linear}) {
    for (const Coordinates coordinates : {own.coordinates, Asymmetric, HalfPixel, AlignCorners}) {
      Kernel kernel = own;
      kernel.mode = mode;
      kernel.coordinates = coordinates;
      kernel.antialias &= mode != Mode::Nearest;
      for (unsigned rounding = 0; rounding < (mode == Mode::Nearest ? 4U : 1U); ++rounding) {
        kernel.rounding = static_cast<Rounding>(rounding);
        add(kernel);
      }
    }
  }
}

}  // namespace

std::vector<Misread> misreadingsOf(const Resize& resize) {
  std::vector<Misread> all;
  if (resize.kernel.mode == Mode::Nearest) {
    for (const Arithmetic arithmetic : traits::anyFloat32())
      all.push_back({"rounds a tie the other way in float32", resize, arithmetic});
  }
  const auto first = std::ssize(all);
  addOtherAttributes(resize, all);
  // Many backends combine another mistake with using output size / input size as the scale.
  std::vector<Misread> twice(all.begin() + first, all.end());
  for (Misread& each : twice) {
    each.what += ", with output size over input size in place of the scale";
    traits::useOutputOverInput(each.resize);
  }
  // The common mistakes of known backends go before the interpretations with other attributes.
  // Those that name one backend's special case go after them.
  std::vector<Misread> known;
  addKnown(resize, known);
  constexpr ptrdiff_t kCommon = 4;
  all.insert(all.begin() + first, known.begin(), known.begin() + kCommon);
  all.insert(all.end(), known.begin() + kCommon, known.end());
  all.insert(all.end(), twice.begin(), twice.end());
  std::erase_if(all, [&](const Misread& each) {
    return !each.resize.isRunnable() || !findDifference(resize, each.resize, each.arithmetic);
  });
  return all;
}

}  // namespace resize_fix
