#include "lib/resize/kernel.h"

namespace resize_fix {

bool existsIn(const Kernel& kernel, int opset) {
  if (kernel.quirks != Quirks()) return false;
  if (opset < 11) return kernel.mode != Mode::Cubic && kernel == Kernel::legacy(kernel.mode);
  if (kernel.rounding == Rounding::Legacy || (kernel.antialias && opset < 18)) return false;
  if (kernel.coordinates == Coordinates::TfHalfPixel) return opset < 13;
  return kernel.coordinates != Coordinates::HalfPixelSymmetric || opset >= 19;
}

}  // namespace resize_fix
