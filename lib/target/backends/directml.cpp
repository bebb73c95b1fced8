#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

bool hasTooManyAxes(const Resize& resize) {
  size_t axes = 0;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    if (!resize.axes[axis].input.is(1) || !resize.outputLength(axis).is(1)) ++axes;
  }
  return axes > 4;
}

const Limits kEveryRelease = {
    {Failure::LeftToCpu, kElementType,
     [](const Resize& resize) {
       using enum ElementType;
       return !typeIn(resize, {Float, Float16}) &&
              !(resize.opset >= 11 && typeIn(resize, {Int8, UInt8}));
     }},
    {Failure::LeftToCpu, "cubic", cubic},
    {Failure::LeftToCpu, "exclude_outside", excludesOutside},
    {Failure::LeftToCpu, "an extrapolation_value other than 0",
     [](const Resize& resize) { return resize.kernel.extrapolation != 0; }},
    {Failure::Refused, "more than 4 axes that are longer than 1", hasTooManyAxes},
    {Failure::Miscomputed, "antialias, for which it has another filter",
     [](const Resize& resize) { return antialiased(resize) && !nearest(resize); }},
    {Failure::Miscomputed, "a crop that leaves the input, which it clamps at the edge",
     extrapolates},
};

const Misreadings kMisreadings = {
    {"reads Upsample and Resize-10 with the defaults of opset 11",
     [](Resize& resize) {
       if (resize.kernel.rounding == Rounding::Legacy) resize.kernel = {.mode = resize.kernel.mode};
     }},
    kReadsPytorchAsHalfPixel,
    kIgnoresPolicy,
};

bool hasDynamicImage(const Resize& resize) {
  return resize.rank() >= 4 && (resize.axes[resize.rank() - 1].input.varies ||
                                resize.axes[resize.rank() - 2].input.varies);
}

}  // namespace

Target backends::directMl() {
  return {
      .name = "directml",
      .summary = "ONNX Runtime's DirectML provider",
      .versionOf = "ONNX Runtime",
      .source =
          "onnxruntime/core/providers/dml/DmlExecutionProvider/src/Operators/DmlOperatorResize.cpp",
      .releases = {{"1.24", Basis::Source, kEveryRelease, kMisreadings}},
      .missingTypes = {ElementType::String},
      .advice = {{"DirectML users report error 80070057 for a Resize with dynamic height and "
                  "width; the cause is not confirmed",
                  "three things to try, none of them a known cure: (1) put the DirectML.dll that "
                  "matches your ONNX Runtime "
                  "beside the program; (2) pin the shape with {}; (3) remove the Resize with "
                  "--target directml,no-resize",
                  hasDynamicImage}}};
}

}  // namespace resize_fix
