#include <fmt/format.h>

#include "lib/execute/device.h"
#include "lib/execute/runtime.h"

namespace resize_fix {
namespace {

class PluginDevice : public Device {
 public:
  PluginDevice(const VerifyOptions& options, Progress progress)
      : time_(options.seconds, std::move(progress)), runtime_(findLibraries(options), time_) {
    name = options.provider;
    // With CPU fallback off, providers refuse arithmetic on shapes, which they would leave there.
    getsStaticShapes = true;
  }

  void run(const Batch& batch) override {
    ++calls;
    for (size_t i = 0; i < batch.size; ++i) {
      if (!batch.isNeeded(i)) continue;
      ++models;
      time_.begin(fmt::format("{} has {}: {} of {} done", name, batch.what, i, batch.size));
      Trial trial = batch.make(i);
      Tensors inputs;
      for (Constant& input : trial.inputs)
        inputs.emplace(Trial::inputName(inputs.size()), std::move(input));
      Run run = runtime_.run({std::move(trial.model)}, Engine::Plugin, inputs);
      batch.take(i, run ? Answer{std::move(run.outputs.at(Trial::kOutput))}
                        : Answer{.refusal = run.error});
    }
  }

  void tell(const std::string& step) override {
    time_.begin(step);
    time_.check();
  }

 private:
  TimeLimit time_;
  Runtime runtime_;
};

}  // namespace

std::unique_ptr<Device> pluginDevice(const VerifyOptions& options, Progress progress) {
  return std::make_unique<PluginDevice>(options, std::move(progress));
}

}  // namespace resize_fix
