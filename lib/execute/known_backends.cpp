#include "lib/execute/known_backends.h"

#include <fmt/ranges.h>

#include <ranges>

#include "lib/support/error.h"
#include "lib/target/names.h"

namespace resize_fix {

std::span<const KnownBackend> knownBackends() {
  const auto provider = [](std::string_view name) {
    return PythonRunner{"run_onnxruntime",
                        fmt::format(R"("provider": "{}ExecutionProvider")", name)};
  };
  const auto plugin = [](std::string_view name) {
    return PythonRunner{"run_onnxruntime", fmt::format(R"("plugin": "{}")", name)};
  };
  static const std::vector<KnownBackend> kBackends{
      {"ort-cpu", "onnxruntime", {"run_onnxruntime"}},
      {"openvino", "openvino", {"run_openvino"}},
      {"opencv", "opencv-python-headless", {"run_opencv"}},
      {"mnn", "MNN numpy", {"run_mnn"}},
      {"ncnn", "ncnn pnnx", {"run_ncnn"}},
      {"tract", "tract", {"run_tract"}},
      {"litert", "onnx2tf", {.module = "run_litert", .movesChannels = true}},
      {"qnn-htp", "onnxruntime onnxruntime-qnn", plugin("qnn-htp"), "onnxruntime_qnn",
       "onnxruntime_providers_qnn"},
      {"webgpu", "onnxruntime onnxruntime-ep-webgpu", plugin("webgpu"), "onnxruntime_ep_webgpu",
       "onnxruntime_providers_webgpu"},
      {"directml", "onnxruntime-directml", provider("Dml")},
      {"xnnpack", "onnxruntime", provider("Xnnpack")},
      {"tensorrt", "tensorrt cuda-python numpy", {"run_tensorrt"}, {}, {}, false},
      {"ort-cuda", "onnxruntime-gpu", provider("CUDA"), {}, {}, false},
      {"coreml", "onnxruntime", provider("CoreML"), {}, {}, false},
      {"qnn-gpu", "onnxruntime onnxruntime-qnn", plugin("qnn-gpu"), {}, {}, false}};
  return kBackends;
}

const KnownBackend* findKnownBackend(const std::string& name) {
  std::string_view target;
  try {
    target = findTarget(name.substr(0, name.find('@'))).name;
  } catch (const Error&) {
    return nullptr;
  }
  const auto known = std::ranges::find(knownBackends(), target, &KnownBackend::name);
  if (known != knownBackends().end()) return &*known;
  throw Error(
      "--verify-on has no runner for {}. It has one for {}. For any other backend, pass a "
      "command of your own with --runner",
      target, fmt::join(knownBackends() | std::views::transform(&KnownBackend::name), ", "));
}

}  // namespace resize_fix
