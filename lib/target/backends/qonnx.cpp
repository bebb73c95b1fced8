#include <algorithm>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

const Limits kQonnx030 = {
    {Failure::Refused, "an input with an empty name (\"unspecified tensor shapes\")",
     [](const Resize& resize) { return resize.spelling.emptyName; }},
    {Failure::Refused, "computed scales or sizes, which its cleanup may fold to 0",
     [](const Resize& resize) { return !resize.spelling.stored; }},
};

const Limits kEveryQonnx = {
    {Failure::Refused, "an empty scales tensor from opset 13",
     [](const Resize& resize) { return resize.opset >= 13 && resize.spelling.emptyScalesTensor; }}};

// QONNX runs each node by itself in ONNX Runtime, so no optimizer sees a Q/DQ pair.
Release onOnnxRuntime(std::string_view version, Basis basis, const Limits& own) {
  Release release = onnxRuntimeCpu("1.26.0", basis);
  release.version = version;
  release.limits = own + kEveryQonnx + release.limits;
  release.dropsQdq = false;
  return release;
}

// The first image axis: 2 in NCHW, or 1 in a model that is NHWC already.
size_t heightAxis(const Resize& resize) {
  return changes(resize, 1) ? 1 : 2;
}

const Limits kEveryFinn = {
    {Failure::Refused, "any mode but nearest",
     [](const Resize& resize) { return !nearest(resize); }},
    {Failure::Refused, "any rank but 4", notRank4},
    {Failure::Refused, "a change of batch or channels",
     [](const Resize& resize) { return !isImageInEitherLayout(resize); }},
    {Failure::Refused, "factors that are not whole",
     [](const Resize& resize) { return !hasWholeFactors(resize); }},
    {Failure::Refused, "a node whose mode is not written out",
     [](const Resize& resize) { return !resize.spelling.modeWritten; }},
    {Failure::Refused, "the axes attribute", listsAxes},
};

const Limits kFinnMain = {
    {Failure::Refused, "sizes", [](const Resize& resize) { return resize.bySizes; }},
    {Failure::Refused, "Resize-10", resize10},
    {Failure::Refused, "an image that is neither square with equal factors nor one pixel wide",
     [](const Resize& resize) {
       const size_t height = heightAxis(resize);
       const bool square = resize.axes[height].input.equals(resize.axes[height + 1].input) &&
                           resize.outputLength(height).equals(resize.outputLength(height + 1));
       return !square &&
              !(resize.axes[height + 1].input.is(1) && resize.outputLength(height + 1).is(1));
     }},
};

}  // namespace

Target backends::qonnx() {
  return {.name = "qonnx",
          .summary = "QONNX's cleanup and executor",
          .versionOf = "qonnx",
          .source = "qonnx/core/modelwrapper.py, onnx_exec.py",
          .releases = {onOnnxRuntime("0.3.0", Basis::Run, kQonnx030),
                       onOnnxRuntime("0.4.0", Basis::Source, {}),
                       onOnnxRuntime("1.0.0", Basis::Run, {})},
          .preference = Preference::AsWritten,
          .prefersEmptyRoiTensor = true,
          .needsStaticShapes = true};
}

Target backends::finn() {
  const auto release = [](std::string_view version, Basis basis, const Limits& own) {
    Release result = onOnnxRuntime(version, basis, kEveryFinn + own);
    result.misreadings = {{"only repeats each pixel, whatever the attributes say",
                           [](Resize& resize) { resize.kernel = Kernel::legacy(Mode::Nearest); }}};
    return result;
  };
  return {
      .name = "finn",
      .summary = "FINN's InferUpsample, which builds nearest repetition only",
      .versionOf = "FINN (0.x), then its fork finn-plus (1.x)",
      .source = "finn/transformation/fpgadataflow/convert_to_hw_layers.py",
      .releases = {release("0.10", Basis::Source, kFinnMain + kQonnx030),
                   release("1.6.1", Basis::Run, {})},
      .stepLimits = {{Failure::Refused, "all but one Resize, since nothing else becomes hardware",
                      [](const StepInPlan& at) { return at.plan.onlyResize() == nullptr; }}},
      .preference = Preference::AsWritten,
      .prefersEmptyRoiTensor = true,
      .needsStaticShapes = true};
}

}  // namespace resize_fix
