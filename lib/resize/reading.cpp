#include "lib/resize/reading.h"

#include <algorithm>

#include "lib/resize/compare.h"
#include "lib/resize/sample.h"

namespace resize_fix {

Resize Reading::of(const Resize& resize) const {
  Terms list(scales.size());
  std::ranges::transform(scales, list.begin(), Term::of);
  Resize read = scales.empty() ? resize : resize.withScalesOrSizes(list, false);
  read.kernel = kernel;

  // Reset the attributes that have no effect. They would still need a newer opset, or be refused by
  // some backend.
  const auto everyAxis = [&](const auto& holds) {
    return read.rank() > 0 && std::ranges::all_of(read.changedAxes(), holds);
  };
  const auto grows = [&](size_t axis) {
    return !read.axes[axis].relation && read.roughScale(axis) >= 1;
  };
  if (!resize.kernel.antialias && everyAxis(grows)) read.kernel.antialias = false;
  if (kernel.mode != Mode::Cubic && !read.kernel.antialias) read.kernel.excludeOutside = false;
  if (kernel.quirks.scale == Quirks::Scale::OfLengths &&
      ((read.bySizes && read.policy == Policy::Stretch) ||
       everyAxis([&](size_t axis) { return read.hasWholeFactor(axis); })))
    read.kernel.quirks.scale = Quirks::Scale::Given;
  return read;
}

bool Reading::changes(const Resize& resize, Arithmetic arithmetic) const {
  bool differs = false;
  forEachSample(
      resize,
      [&](const Resize& sample) {
        differs = findDifference(of(sample), sample, arithmetic).has_value();
        return !differs;
      },
      Relations::Followed);
  return differs;
}

bool Reading::changesInAnyArithmetic(const Resize& resize) const {
  return changes(resize) ||
         (kernel.mode == Mode::Nearest &&
          (changes(resize, Arithmetic::Float32) || changes(resize, Arithmetic::Float32Tolerant)));
}

}  // namespace resize_fix
