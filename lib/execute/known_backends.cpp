#include "lib/execute/known_backends.h"

#include <fmt/ranges.h>

#include <ranges>

#include "lib/support/error.h"
#include "lib/target/names.h"
#include "lib/target/profile/profile_target.h"

namespace resize_fix {

namespace {

// The runner for profiles/NAME.json is runners/run_NAME.py, whose first line says what to install.
std::vector<KnownBackend> backendsOfProfiles() {
  constexpr std::string_view kInstall = "# pip install ";
  std::vector<KnownBackend> backends;
  for (const std::string_view name : shippedProfileNames()) {
    PythonRunner runner{fmt::format("run_{}", name)};
    std::ranges::replace(runner.module, '-', '_');
    const std::string_view source = runner.source();
    if (source.starts_with(kInstall))
      backends.push_back(
          {name, source.substr(0, source.find('\n')).substr(kInstall.size()), runner});
  }
  return backends;
}

}  // namespace

std::span<const KnownBackend> knownBackends() {
  const auto provider = [](std::string_view name) {
    return PythonRunner{"run_onnxruntime",
                        fmt::format(R"("provider": "{}ExecutionProvider")", name)};
  };
  const auto plugin = [](std::string_view name) {
    return PythonRunner{"run_onnxruntime", fmt::format(R"("plugin": "{}")", name)};
  };
  static const std::vector<KnownBackend> kBackends =
      std::vector<KnownBackend>{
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
          {"qnn-gpu", "onnxruntime onnxruntime-qnn", plugin("qnn-gpu"), {}, {}, false}} +
      backendsOfProfiles();
  return kBackends;
}

const KnownBackend* findKnownBackend(const std::string& name) {
  std::string_view target;
  try {
    target = TypedTarget(name).target->name;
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
