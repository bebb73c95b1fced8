// The protocol of --runner, which the built-in Python runners follow too. docs/runners.md describes
// it.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <sstream>

#include "lib/execute/device.h"
#include "lib/execute/known_backends.h"
#include "lib/execute/libraries.h"
#include "lib/execute/tensor_files.h"
#include "lib/os/command.h"
#include "lib/os/platform.h"
#include "lib/os/scratch_folder.h"
#include "lib/os/sink.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

constexpr const char* kErrorFile = "error.txt";

std::string outputFile(size_t index) {
  return Trial::outputName(index) + ".npy";
}

bool has(const fs::path& folder, const std::string& file) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(folder / file, ignored));
}

bool isAnswered(const fs::path& folder) {
  return has(folder, outputFile(0)) || has(folder, kErrorFile);
}

// Shortens a message to one line, without the temporary folder. Both ends are kept, because a
// compiler gives the cause first and a Python traceback gives it last.
std::string abridged(const std::string& message, const fs::path& folder) {
  constexpr size_t kEachEnd = 250;
  const std::string prefix = (folder / "").string();
  std::string line;
  std::istringstream words(message);
  for (std::string word; words >> word;) {
    if (const size_t at = word.find(prefix); at != std::string::npos) word.erase(at, prefix.size());
    line += (line.empty() ? "" : " ") + word;
  }
  if (line.size() > 2 * kEachEnd) line.replace(kEachEnd, line.size() - 2 * kEachEnd, " ... ");
  return line;
}

Run readAnswer(const fs::path& folder) {
  constexpr uint64_t kLongestMessage = 1 << 20;
  constexpr uint64_t kLargestOutput = uint64_t{1} << 31;
  std::string name = kErrorFile;
  // This does not block, and refuses anything but a regular file.
  const auto open = [&] {
    return InputFile(platform::open(folder / name, platform::Access::ReadUntrusted));
  };
  try {
    if (has(folder, name)) {
      const InputFile file = open();
      const auto message = abridged(file.read(0, std::min(file.size(), kLongestMessage)), folder);
      return {.error = message.empty() ? "its error.txt is empty" : message};
    }
    Run run;
    for (size_t index = 0; has(folder, name = outputFile(index)); ++index) {
      const InputFile file = open();
      if (file.size() > kLargestOutput) throw Error("it is larger than any correct answer");
      run.outputs.emplace(Trial::outputName(index), fromNumpy(file.read(0, file.size())));
    }
    return run;
  } catch (const Error& error) {
    return {.error = fmt::format("its {} cannot be read: {}", name, error.what()),
            .ending = Run::Ending::Crashed};
  }
}

class CommandDevice : public Device {
 public:
  CommandDevice(const RunnerOptions& options, Progress progress)
      : Device("the runner", options.limits.seconds, std::move(progress)),
        command_(options.command),
        seconds_(options.limits.seconds) {
    if (command_.empty()) throw Error("the runner's command is empty");
    script = {"run_command",
              fmt::format(R"("command": [{}])",
                          fmt::join(command_ | std::views::transform(pythonString), ", "))};
    isBuiltIn = false;
    takesSeveralOutputs.reset();
  }

  // -E keeps PYTHONPATH from naming the working folder.
  CommandDevice(const KnownBackend& backend, const VerifyOptions& options, Progress progress)
      : Device(std::string(backend.name), options.seconds, std::move(progress)),
        command_{findPython(options).string(), "-E"},
        seconds_(options.seconds) {
    script = backend.runner;
    const ScratchFolder scratch;
    const Ending ending = call(scratch.path(), {}, "just been started");
    constexpr std::string_view kLabel = "\nversion: ";
    const size_t label = ending.printed.rfind(kLabel);
    if (label == std::string::npos) {
      const std::vector<std::string> lines = split(ending.printed, '\n');
      const auto last = std::ranges::find_if(lines | std::views::reverse, &std::string::size);
      throw Error(
          "{} does not start in {} ({}); install it with `pip install {}`, or name the Python "
          "that has it with --python",
          name, command_[0],
          last != lines.rend() ? abridged(*last, scratch.path()) : "it " + ending.failure,
          backend.packages);
    }
    const std::string rest = ending.printed.substr(label + kLabel.size());
    version = rest.substr(0, rest.find_first_of("\r\n"));
  }

  // A crash leaves the later folders of a call without an answer. The first of those is tried once
  // more alone, and the others together.
  void run(const Batch& batch) override {
    // The first call shows whether the runner works at all.
    const bool mayRetry = models > 0;
    models += batch.size;
    for (size_t next = 0; next < batch.size;) {
      const ScratchFolder scratch;
      std::map<size_t, fs::path> waiting;
      for (size_t i = std::exchange(next, batch.size); i < batch.size; ++i) {
        if (!batch.isNeeded(i)) continue;
        batch.make(i).writeInto(waiting[i] = scratch.path() / fmt::format("{:04}", i));
      }
      if (waiting.empty()) return;
      const auto folders = waiting | std::views::values;
      const Ending ending = call(scratch.path(), {folders.begin(), folders.end()}, batch.what);
      bool hasRetried = false;
      for (const auto& [index, folder] : waiting) {
        if (!batch.isNeeded(index)) continue;
        Run run = answerIn(folder, ending);
        if (run.broke() && mayRetry && !(isAnswered(folder) && ending.failure.empty())) {
          if (std::exchange(hasRetried, true)) {
            next = index;
            break;
          }
          const bool isCause =
              folders.size() == 1 || std::ranges::any_of(folders, isAnswered) != isAnswered(folder);
          if (!batch.savesCalls || !isCause) run = runAlone(batch.make(index));
        }
        batch.take(index, std::move(run));
      }
    }
  }

 private:
  struct Ending : Command::Ending {
    bool hasHung = false;
  };

  static Run answerIn(const fs::path& folder, const Ending& ending) {
    if (isAnswered(folder)) return readAnswer(folder);
    const std::string printed = abridged(ending.printed, folder);
    const std::string failure =
        ending.failure.empty() ? "wrote neither output_0.npy nor error.txt" : ending.failure;
    return {.error = fmt::format("it {}{}{}", failure, printed.empty() ? "" : ": ", printed),
            .ending = ending.hasHung ? Run::Ending::Hung : Run::Ending::Crashed};
  }

  Run runAlone(const Trial& trial) {
    const ScratchFolder scratch;
    const fs::path folder = scratch.path() / "0000";
    trial.writeInto(folder);
    return answerIn(folder, call(scratch.path(), {folder}, "a model that got no answer, alone"));
  }

  Ending call(const fs::path& scratch, const Folders& folders, std::string_view what) {
    std::vector<std::string> words = command_;
    if (isBuiltIn) {
      words.push_back((scratch / "runner.py").string());
      writeNewFile(words.back(), script.runnerScript());
    }
    for (const fs::path& folder : folders) words.push_back(folder.string());
    const Command command(words, scratch);
    const bool isFirst = !folders.empty() && ++calls == 1;
    double lastAnswer = time.elapsed();
    const double begin = lastAnswer;
    for (size_t answered = 0;;) {
      const auto ending = command.endsWithin(std::chrono::milliseconds(100));
      interrupt::throwIfPending();
      if (isFirst) secondsEach_ = ending ? time.elapsed() - begin : 0;
      if (ending) return {*ending};
      const auto count = static_cast<size_t>(std::ranges::count_if(folders, isAnswered));
      if (count > answered) std::tie(answered, lastAnswer) = std::pair(count, time.elapsed());
      // A runner that works on another machine returns all its answers at the end.
      const size_t waitedFor = isBuiltIn ? 1 : folders.size() - answered;
      const double patience = seconds_ + secondsEach_ * static_cast<double>(waitedFor);
      if (seconds_ > 0 && time.elapsed() > lastAnswer + patience)
        return {{fmt::format("gave no answer within {} s (--verify-timeout)", seconds_)}, true};
      time.renew(fmt::format("{} has {}: {} of {} done", name, what, answered, folders.size()));
    }
  }

  std::vector<std::string> command_;
  double seconds_;
  // How long the first call took. It is added to the time limit for each model that is awaited.
  double secondsEach_ = 0;
};

}  // namespace

void Trial::writeInto(const fs::path& folder) const {
  fs::create_directory(folder);
  writeNewFile(folder / "model.onnx", model.bytes);
  for (const auto& [name, input] : inputs) writeNewFile(folder / (name + ".npy"), toNumpy(input));
  std::string names;
  for (size_t i = 0; i < outputs; ++i) names += outputName(i) + "\n";
  writeNewFile(folder / "outputs.txt", names);
  for (const std::string& location : model.dataFiles) {
    fs::create_directories((folder / location).parent_path());
    copyToNewFile(fs::path(model.folder) / location, folder / location);
  }
}

std::unique_ptr<Device> commandDevice(const RunnerOptions& options, Progress progress) {
  return std::make_unique<CommandDevice>(options, std::move(progress));
}

std::unique_ptr<Device> pythonDevice(const VerifyOptions& options, Progress progress) {
  return std::make_unique<CommandDevice>(*findKnownBackend(options.provider), options,
                                         std::move(progress));
}

}  // namespace resize_fix
