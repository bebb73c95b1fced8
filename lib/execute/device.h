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
  // Where its external data is, and the files there that it names.
  std::string folder{};
  std::set<std::string> dataFiles{};
};

// A model whose inputs and outputs are named by their places, and what to run it on.
struct Trial {
  Runnable model;
  Tensors inputs;
  size_t outputs = 1;
  // A provider may leave nodes of a whole model to the CPU, as it does by default.
  bool isOneNode = true;

  // Compilers name the function after the graph.
  static constexpr const char* kGraphName = "main";
  static constexpr const char* kOutput = "output_0";
  static std::string inputName(size_t index) { return "input_" + std::to_string(index); }
  static std::string outputName(size_t index) { return "output_" + std::to_string(index); }

  // As docs/runners.md describes it. Throws Error.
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
  // That costs far more time than a refusal.
  [[nodiscard]] bool broke() const { return ending >= Ending::Crashed; }
};

// The trials of one call. Real tensors are large, so each is made and judged in its turn.
struct Batch {
  // For the progress line.
  std::string_view what;
  size_t size;
  std::function<Trial(size_t)> make;
  std::function<void(size_t, Run)> take;
  // False once earlier answers have settled what this one would.
  std::function<bool(size_t)> isNeeded = [](size_t) { return true; };
  // A model that gets no answer is tried once more alone, unless this is set and the call has shown
  // that it was the cause.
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

  // Gives the answers in order. Throws Error.
  virtual void run(const Batch& batch) = 0;

  std::string name;
  // How long it may go without an answer, and where its progress is shown.
  TimeLimit time;
  // Empty if it is not known.
  std::string version;
  // How to run a model on it from Python.
  PythonRunner script;
  // The type whose rounding it shows, once it has been probed.
  std::optional<ElementType> precision;
  bool hasShownConvolution = false;
  // Nothing until that has mattered.
  std::optional<bool> takesSeveralOutputs = true;
  // As against a command of the user's, which may know only the models that older releases sent.
  bool isBuiltIn = true;
  // It gets each sample of a dynamic node as a static model.
  bool getsStaticShapes = false;
  size_t calls = 0;
  size_t models = 0;
};

// For --runner, and for the two kinds of backend that --verify-on names. Each throws Error.
std::unique_ptr<Device> commandDevice(const RunnerOptions& options, Progress progress);
std::unique_ptr<Device> pythonDevice(const VerifyOptions& options, Progress progress);
std::unique_ptr<Device> pluginDevice(const VerifyOptions& options, Progress progress);

}  // namespace resize_fix
