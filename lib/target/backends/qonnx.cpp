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
  std::erase(release.modelLimits, ModelLimit::QdqAroundResize);
  return release;
}

}  // namespace

Target backends::qonnx() {
  return {.name = "qonnx",
          .title = "QONNX",
          .summary = "QONNX's cleanup and executor",
          .versionOf = "qonnx",
          .source = "qonnx/core/modelwrapper.py, onnx_exec.py",
          .releases = {onOnnxRuntime("0.3.0", Basis::Run, kQonnx030),
                       onOnnxRuntime("0.4.0", Basis::Source, {}),
                       onOnnxRuntime("1.0.0", Basis::Run, {})},
          .modelLimits = {ModelLimit::DynamicShapes},
          .preferences = {Preference::ScalesAsWritten, Preference::EmptyRoiTensor},
          .errors = {.signatures = {"QONNX", "Found unspecified tensor shapes"}}};
}

}  // namespace resize_fix
