#include "lib/execute/runtime_api.h"

#include <onnx/onnx_pb.h>
#include <onnxruntime_c_api.h>

#include <algorithm>
#include <memory>
#include <regex>

#include "lib/io/tensors.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// The interface only grows, so an older library serves as long as we call nothing that it lacks.
constexpr unsigned kOldestRelease = 12;
constexpr unsigned kFirstWithPlugins = 23;

template <typename Thing>
using Owned = std::unique_ptr<Thing, void (*)(Thing*)>;

// One line, without the C++ signature that the runtime puts before the cause.
std::string condensed(const std::string& message) {
  constexpr size_t kLongest = 400;
  static const std::regex kSource(
      R"((\w:\\|/)\S+\.(cc|h):\d+ ([^()]*\([^()]*\)( const)?( \[with [^\]]*\])? )?)");
  static const std::regex kSpaces(R"(\s+)");
  const std::string text =
      std::regex_replace(std::regex_replace(message.substr(0, 2000), kSource, ""), kSpaces, " ");
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

decltype(&OrtGetApiBase) entryTo(const std::filesystem::path& library) try {
  return reinterpret_cast<decltype(&OrtGetApiBase)>(
      platform::loadFunction(library, "OrtGetApiBase"));
} catch (const Error& error) {
  if (library.has_parent_path()) throw Error("ONNX Runtime does not load: {}", error.what());
  throw Error("ONNX Runtime was not found; {}", kHowToGetRuntime);
}

}  // namespace

RuntimeApi::RuntimeApi(const Libraries& libraries) {
  platform::setVariable("ORT_DISABLE_TELEMETRY", "1");
  const auto entry = entryTo(libraries.runtime);
  if (entry == nullptr) throw Error("{} is not ONNX Runtime's library", libraries.runtime.string());

  version_ = entry()->GetVersionString();
  const unsigned release = version_.starts_with("1.")
                               ? static_cast<unsigned>(std::stoul(version_.substr(2)))
                               : ORT_API_VERSION;
  if (release >= kOldestRelease)
    api_ = entry()->GetApi(std::min<unsigned>(release, ORT_API_VERSION));
  if (api_ == nullptr) throw Error("ONNX Runtime {} is too old; {}", version_, kHowToGetRuntime);
  check(api_->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "onnx-resize-fix", &environment_));
  check(api_->DisableTelemetryEvents(environment_));
  if (libraries.plugin) registerPlugin(*libraries.plugin, release);
}

void RuntimeApi::registerPlugin(const Plugin& plugin, unsigned release) {
  if (release < kFirstWithPlugins)
    throw Error(
        "ONNX Runtime {} takes no plugins; upgrade it with `pip install --upgrade onnxruntime`",
        version_);
  const auto devices = [&] {
    const OrtEpDevice* const* list = nullptr;
    size_t count = 0;
    check(api_->GetEpDevices(environment_, &list, &count));
    return std::vector(list, list + count);
  };
  const auto builtIn = devices();
  // The QNN provider expects to be registered under this name.
  try {
    check(api_->RegisterExecutionProviderLibrary(
        environment_, plugin.isQnn() ? "QNNExecutionProvider" : "plugin", plugin.library.c_str()));
  } catch (const Error& error) {
    throw Error("the {} plugin does not load in ONNX Runtime {}: {}", plugin.name, version_,
                error.what());
  }
  for (const OrtEpDevice* device : devices()) {
    if (device_ == nullptr && std::ranges::count(builtIn, device) == 0) device_ = device;
  }
  if (device_ == nullptr) throw Error("the {} plugin finds no device on this machine", plugin.name);
  settings_ = plugin.settings;
}

void RuntimeApi::check(OrtStatus* status) const {
  const Owned<OrtStatus> owned(status, api_->ReleaseStatus);
  if (!owned) return;
  const std::string message = "ONNX Runtime says: " + condensed(api_->GetErrorMessage(status));
  if (api_->GetErrorCode(status) == ORT_NOT_IMPLEMENTED) throw MissingKernel(message);
  throw Error("{}", message);
}

void RuntimeApi::load(const std::string& model, const std::string& dataFolder, Engine engine) {
  api_->ReleaseSession(std::exchange(session_, nullptr));
  OrtSessionOptions* options = nullptr;
  check(api_->CreateSessionOptions(&options));
  const Owned<OrtSessionOptions> owned(options, api_->ReleaseSessionOptions);
  const auto configure = [&](const char* key, const std::string& value) {
    check(api_->AddSessionConfigEntry(options, key, value.c_str()));
  };
  check(api_->SetSessionGraphOptimizationLevel(
      options, engine == Engine::Unoptimized ? ORT_DISABLE_ALL : ORT_ENABLE_ALL));
  // Other workers of a batch need the cores too.
  configure("session.intra_op.allow_spinning", "0");
  if (engine == Engine::OptimizedKeepingQdq) configure("session.disable_quant_qdq", "1");
  if (!dataFolder.empty()) {
    configure("session.model_external_initializers_file_folder_path", dataFolder);
    // Releases before 1.21 look for external data only in the working folder.
    std::filesystem::current_path(dataFolder);
  }
  if (engine == Engine::Plugin) configure("session.disable_cpu_ep_fallback", "1");
  if (engine == Engine::Plugin || engine == Engine::PluginWithCpu) {
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : settings_) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
    check(api_->SessionOptionsAppendExecutionProvider_V2(options, environment_, &device_, 1,
                                                         keys.data(), values.data(), keys.size()));
  }
  check(api_->CreateSessionFromArray(environment_, model.data(), model.size(), options, &session_));
}

template <typename Count, typename Name>
std::vector<std::string> RuntimeApi::namesOf(Count count, Name name) const {
  OrtAllocator* allocator = nullptr;
  check(api_->GetAllocatorWithDefaultOptions(&allocator));
  size_t size = 0;
  check(count(session_, &size));
  std::vector<std::string> names;
  for (size_t i = 0; i < size; ++i) {
    char* text = nullptr;
    check(name(session_, i, allocator, &text));
    names.emplace_back(text);
    check(api_->AllocatorFree(allocator, text));
  }
  return names;
}

std::vector<onnx::TensorProto> RuntimeApi::run(std::vector<onnx::TensorProto> inputs) {
  const auto required = namesOf(api_->SessionGetInputCount, api_->SessionGetInputName);
  const auto optional = namesOf(api_->SessionGetOverridableInitializerCount,
                                api_->SessionGetOverridableInitializerName);
  const auto outputNames = namesOf(api_->SessionGetOutputCount, api_->SessionGetOutputName);
  OrtMemoryInfo* memory = nullptr;
  check(api_->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &memory));
  const Owned<OrtMemoryInfo> ownedMemory(memory, api_->ReleaseMemoryInfo);

  std::vector<Owned<OrtValue>> owned;
  std::vector<const char*> fedNames;
  std::vector<OrtValue*> fed;
  for (onnx::TensorProto& input : inputs) {
    if (std::ranges::count(required, input.name()) + std::ranges::count(optional, input.name()) ==
        0)
      continue;
    fedNames.push_back(input.name().c_str());
    check(api_->CreateTensorWithDataAsOrtValue(
        memory, input.mutable_raw_data()->data(), input.raw_data().size(), input.dims().data(),
        static_cast<size_t>(input.dims_size()),
        static_cast<ONNXTensorElementDataType>(input.data_type()), &fed.emplace_back()));
    owned.emplace_back(fed.back(), api_->ReleaseValue);
  }
  std::vector<const char*> wanted(outputNames.size());
  std::ranges::transform(outputNames, wanted.begin(), &std::string::c_str);
  std::vector<OrtValue*> results(wanted.size());
  check(api_->Run(session_, nullptr, fedNames.data(), fed.data(), fed.size(), wanted.data(),
                  wanted.size(), results.data()));

  std::vector<onnx::TensorProto> outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    owned.emplace_back(results[i], api_->ReleaseValue);
    int isTensor = 0;
    if (results[i] != nullptr) check(api_->IsTensor(results[i], &isTensor));
    if (isTensor == 0) continue;
    OrtTensorTypeAndShapeInfo* info = nullptr;
    check(api_->GetTensorTypeAndShape(results[i], &info));
    const Owned<OrtTensorTypeAndShapeInfo> ownedInfo(info, api_->ReleaseTensorTypeAndShapeInfo);
    ONNXTensorElementDataType type{};
    size_t rank = 0;
    check(api_->GetTensorElementType(info, &type));
    check(api_->GetDimensionsCount(info, &rank));
    if (!isDecodable(static_cast<ElementType>(type))) continue;

    onnx::TensorProto& output = outputs.emplace_back();
    output.set_name(outputNames[i]);
    output.set_data_type(type);
    Integers shape(rank);
    check(api_->GetDimensions(info, shape.data(), rank));
    output.mutable_dims()->Assign(shape.begin(), shape.end());
    void* data = nullptr;
    check(api_->GetTensorMutableData(results[i], &data));
    output.set_raw_data(
        std::string_view(static_cast<const char*>(data), rawSize(output).value_or(0)));
  }
  return outputs;
}

}  // namespace resize_fix
