#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "lib/execute/runner_options.h"
#include "lib/execute/scripts.h"
#include "lib/execute/time_limit.h"
#include "lib/graph/constant.h"
#include "lib/support/error.h"

namespace resize_fix {

using Tensors = std::map<std::string, Constant>;

// A serialized model.
struct Runnable {
  std::string bytes;
  // The folder of the model's external data, and the files in it that the model names.
  std::string folder{};
  std::set<std::string> dataFiles{};
};

// A model and the inputs to run it on. Its inputs and outputs are named by their positions.
struct Trial {
  Runnable model;
  Tensors inputs;
  size_t outputs = 1;
  // False for a whole model. A provider may then leave nodes to the CPU, as it does by default.
  bool isOneNode = true;

  // Compilers name the function after the graph.
  static constexpr const char* kGraphName = "main";
  static constexpr const char* kOutput = "output_0";
  static std::string inputName(size_t index) { return "input_" + std::to_string(index); }
  static std::string outputName(size_t index) { return "output_" + std::to_string(index); }

  // Writes the trial's files as docs/runners.md describes them. Throws Error.
  void writeInto(const std::filesystem::path& folder) const;
};

// The device fails whatever the model is.
struct DeviceError : Error {
  using Error::Error;
};

struct Run {
  enum class Ending : uint8_t { Answered, LacksKernel, Crashed, Hung };

  // Only tensors of numbers.
  Tensors outputs{};
  std::string error{};
  Ending ending = Ending::Answered;

  explicit operator bool() const { return error.empty(); }
  // Whether the run crashed or hung, which costs far more time than a refusal.
  [[nodiscard]] bool broke() const { return ending >= Ending::Crashed; }
};

// The trials of one call to a device. Real tensors are large, so the trials are made and judged one
// at a time.
struct Batch {
  // For the progress line.
  std::string_view what;
  size_t size;
  std::function<Trial(size_t)> make;
  std::function<void(size_t, Run)> take;
  // Returns false if earlier answers have made the trial with this index unnecessary.
  std::function<bool(size_t)> isNeeded = [](size_t) { return true; };
  // A model that gets no answer is tried once more alone, unless this flag is set and the call has
  // already shown that this model caused the failure.
  bool savesCalls = false;
};

// Whatever runs models: ONNX Runtime, with or without a provider plugin, or a command.
class Device {
 public:
  Device(std::string name, double seconds, Progress progress)
      : name(std::move(name)), time(seconds, std::move(progress)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // Runs the trials, and passes their results to `batch.take` in order. Throws Error.
  virtual void run(const Batch& batch) = 0;

  std::string name;
  // How long the device may take to give an answer, and where its progress is shown.
  TimeLimit time;
  // Empty if it is not known.
  std::string version;
  // How to run a model on this device from Python.
  PythonRunner script;
  // The float type that matches the device's rounding errors. It is set by probe().
  std::optional<ElementType> precision;
  bool hasShownConvolution = false;
  // Empty until the answer is needed; probeOutputs() then sets it.
  std::optional<bool> takesSeveralOutputs = true;
  // False for a user's command, which may support only the kinds of model that older releases sent.
  bool isBuiltIn = true;
  // Whether the device gets each sample of a dynamic node as a model with static shapes.
  bool getsStaticShapes = false;
  size_t calls = 0;
  size_t models = 0;
};

// For --runner, and for the two kinds of backend that --verify-on names. Each throws Error.
std::unique_ptr<Device> commandDevice(const RunnerOptions& options, Progress progress);
std::unique_ptr<Device> pythonDevice(const VerifyOptions& options, Progress progress);
std::unique_ptr<Device> pluginDevice(const VerifyOptions& options, Progress progress);

}  // namespace resize_fix
