#pragma once

#include "lib/execute/runtime.h"

struct OrtApi;
struct OrtEnv;
struct OrtEpDevice;
struct OrtSession;
struct OrtStatus;

namespace resize_fix {

// Thrown for ONNX Runtime's status ORT_NOT_IMPLEMENTED.
struct MissingKernel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// ONNX Runtime's C interface, loaded at run time. The object lives as long as its process, and
// changes that process's working folder and environment variables. Each function may throw Error.
class RuntimeApi {
 public:
  explicit RuntimeApi(const Libraries& libraries);

  [[nodiscard]] const std::string& version() const { return version_; }
  void load(const std::string& model, const std::string& dataFolder, Engine engine);
  std::vector<onnx::TensorProto> run(std::vector<onnx::TensorProto> inputs);

 private:
  void registerPlugin(const Plugin& plugin, unsigned release);
  void check(OrtStatus* status) const;
  template <typename Count, typename Name>
  std::vector<std::string> namesOf(Count count, Name name) const;

  const OrtApi* api_ = nullptr;
  OrtEnv* environment_ = nullptr;
  OrtSession* session_ = nullptr;
  const OrtEpDevice* device_ = nullptr;
  std::map<std::string, std::string> settings_;
  std::string version_;
};

}  // namespace resize_fix
