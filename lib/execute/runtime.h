#pragma once

#include "lib/execute/device.h"
#include "lib/execute/libraries.h"
#include "lib/os/child_process.h"

namespace resize_fix {

enum class Engine : uint8_t {
  Unoptimized,
  Optimized,
  // Optimized, but Q/DQ nodes are left as they are. This is for targets that do not guard against
  // the optimizer's handling of Q/DQ, because their backends never run that optimizer.
  OptimizedKeepingQdq,
  Plugin,
  // The CPU provider runs the nodes that the plugin does not take.
  PluginWithCpu,
};

// ONNX Runtime, in a process of its own: it crashes on some legal models.
class Runtime {
 public:
  // Throws Error if the library or the plugin does not load.
  Runtime(Libraries libraries, const TimeLimit& time);

  // The function that answers requests in the child process.
  static ChildProcess::Server server();

  // If the model does not load, each later run() returns the error.
  void load(Runnable model, Engine engine);
  // Inputs that the model does not have are ignored. Throws OutOfTime.
  Run run(const Tensors& inputs);
  Run run(const Runnable& model, Engine engine, const Tensors& inputs);

  [[nodiscard]] const std::string& version() const { return version_; }
  // The target that stands for this release.
  [[nodiscard]] std::string target() const;

 private:
  void start();
  ChildProcess::Message ask(const ChildProcess::Message& request);

  Libraries libraries_;
  const TimeLimit& time_;
  std::optional<ChildProcess> child_;
  std::string version_;
  ChildProcess::Message loadRequest_;
  std::optional<Run> loaded_;
};

}  // namespace resize_fix
