#pragma once

#include <memory>

#include "lib/execute/runner_options.h"
#include "lib/graph/constant.h"

namespace resize_fix {

// A small model, and what to run it on.
struct Trial {
  std::string model;
  std::vector<Constant> inputs;

  static std::string inputName(size_t index) { return "input_" + std::to_string(index); }
  static constexpr const char* kOutput = "output_0";
};

struct Answer {
  std::optional<Constant> output{};
  // Why there is none.
  std::string refusal{};
  // It crashed or hung, which costs far more time than a refusal.
  bool broke = false;
};

// The trials of one call. Real tensors are large, so each is made and judged in its turn.
struct Batch {
  // For the progress line.
  std::string_view what;
  size_t size;
  std::function<Trial(size_t)> make;
  // False once earlier answers have settled what this one would.
  std::function<bool(size_t)> isNeeded;
  std::function<void(size_t, Answer)> take;
};

// A backend that we know only by running models on it.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // Gives the answers in order. Throws Error.
  virtual void run(const Batch& batch) = 0;
  // For the progress line, between calls.
  virtual void tell(const std::string& step) = 0;

  std::string name;
  // It gets each sample of a dynamic node as a static model.
  bool getsStaticShapes = false;
  size_t calls = 0;
  size_t models = 0;
};

// --runner, and the provider of --verify-on. Each throws Error.
std::unique_ptr<Device> commandDevice(const RunnerOptions& options, Progress progress);
std::unique_ptr<Device> pluginDevice(const VerifyOptions& options, Progress progress);

}  // namespace resize_fix
