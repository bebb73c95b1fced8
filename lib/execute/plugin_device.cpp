#include "lib/execute/known_backends.h"
#include "lib/execute/runtime.h"

namespace resize_fix {
namespace {

class PluginDevice : public Device {
 public:
  PluginDevice(const VerifyOptions& options, const Libraries& libraries, Progress progress)
      : Device(options.provider, options.seconds, std::move(progress)),
        runtime_(libraries, time),
        // On Qualcomm's NPU, a model counts as running only if no node falls back to the CPU.
        forModels_(libraries.plugin.value().isQnn() ? Engine::Plugin : Engine::PluginWithCpu) {
    version = fmt::format("(ONNX Runtime {})", runtime_.version());
    const KnownBackend* known = findKnownBackend(forModels_ == Engine::Plugin ? "qnn-htp" : name);
    script = known != nullptr
                 ? known->runner
                 : PythonRunner{"run_onnxruntime",
                                R"("plugin": )" + pythonString(libraries.plugin->library.string())};
    // Providers normally leave shape arithmetic to the CPU, so they refuse it when CPU fallback is
    // off.
    getsStaticShapes = true;
  }

  void run(const Batch& batch) override {
    ++calls;
    for (size_t i = 0; i < batch.size; ++i) {
      if (!batch.isNeeded(i)) continue;
      ++models;
      const Trial trial = batch.make(i);
      time.renew(fmt::format("{} has {}: {} of {} done", name, batch.what, i, batch.size));
      batch.take(i, answerTo(trial));
    }
  }

 private:
  Run answerTo(const Trial& trial) try {
    return runtime_.run(trial.model, trial.isOneNode ? Engine::Plugin : forModels_, trial.inputs);
  } catch (const OutOfTime&) {
    return {.error = "it gave no answer within " + time.describe(), .ending = Run::Ending::Hung};
  }

  Runtime runtime_;
  Engine forModels_;
};

}  // namespace

std::unique_ptr<Device> pluginDevice(const VerifyOptions& options, Progress progress) {
  return std::make_unique<PluginDevice>(options, findLibraries(options), std::move(progress));
}

}  // namespace resize_fix
