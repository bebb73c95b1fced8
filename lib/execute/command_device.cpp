// The protocol of --runner. docs/runners.md describes it.

#include <algorithm>
#include <sstream>

#include "lib/execute/device.h"
#include "lib/execute/tensor_files.h"
#include "lib/os/command.h"
#include "lib/os/platform.h"
#include "lib/os/scratch_folder.h"
#include "lib/os/sink.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

constexpr const char* kOutputFile = "output_0.npy";
constexpr const char* kErrorFile = "error.txt";

void writeFile(const fs::path& path, std::string_view bytes) {
  const Descriptor file = platform::create(path);
  if (!file) throw Error("cannot write {}: {}", path.string(), lastSystemError());
  Sink sink(file, path.string());
  sink.write(bytes);
  sink.flush();
}

void writeFolder(const fs::path& folder, const Trial& trial) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  fs::create_directory(folder, ignored);
  writeFile(folder / "model.onnx", trial.model);
  for (size_t i = 0; i < trial.inputs.size(); ++i)
    writeFile(folder / (Trial::inputName(i) + ".npy"), toNumpy(trial.inputs[i]));
}

// Without blocking, since it may be a pipe. Throws Error unless it is a regular file.
InputFile openAnswer(const fs::path& path) {
  return InputFile(platform::open(path, platform::Access::ReadUntrusted));
}

bool has(const fs::path& folder, const char* file) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(folder / file, ignored));
}

bool isAnswered(const fs::path& folder) {
  return has(folder, kOutputFile) || has(folder, kErrorFile);
}

// On one line. A compiler gives the cause first, and a traceback last.
std::string abridged(const std::string& message) {
  constexpr size_t kEachEnd = 250;
  std::string line;
  std::istringstream words(message);
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  if (line.size() > 2 * kEachEnd) line.replace(kEachEnd, line.size() - 2 * kEachEnd, " ... ");
  return line;
}

Answer readAnswer(const fs::path& folder) {
  constexpr uint64_t kLongestMessage = 1 << 20;
  constexpr uint64_t kLargestOutput = uint64_t{1} << 30;
  const bool refused = has(folder, kErrorFile);
  const char* name = refused ? kErrorFile : kOutputFile;
  try {
    const InputFile file = openAnswer(folder / name);
    if (refused) {
      const std::string message = abridged(file.read(0, std::min(file.size(), kLongestMessage)));
      return {.refusal = message.empty() ? "its error.txt is empty" : message};
    }
    if (file.size() > kLargestOutput) throw Error("it is larger than any right answer");
    return {fromNumpy(file.read(0, file.size()))};
  } catch (const Error& error) {
    return {.refusal = fmt::format("its {} cannot be read: {}", name, error.what()), .broke = true};
  }
}

class CommandDevice : public Device {
 public:
  CommandDevice(RunnerOptions options, Progress progress)
      : options_(std::move(options)), progress_(std::move(progress)) {
    if (options_.command.empty()) throw Error("the runner's command is empty");
    name = "the runner";
  }

  void run(const Batch& batch) override {
    const ScratchFolder scratch;
    Folders folders;
    for (size_t i = 0; i < batch.size; ++i) {
      folders.push_back(scratch.path() / fmt::format("{:04}", i));
      writeFolder(folders.back(), batch.make(i));
    }
    models += batch.size;
    // The first call shows whether the runner works at all.
    const bool mayRetry = calls > 0;
    const Command::Ending ending = call(folders, batch.what);
    for (size_t i = 0; i < batch.size; ++i) {
      if (!batch.isNeeded(i)) continue;
      auto answer = answerIn(folders[i], ending);
      if (answer.broke && mayRetry && !(isAnswered(folders[i]) && ending.failure.empty())) {
        writeFolder(folders[i], batch.make(i));
        answer = answerIn(folders[i], call({folders[i]}, "a model that got no answer, alone"));
      }
      batch.take(i, std::move(answer));
    }
  }

  void tell(const std::string& step) override {
    if (progress_) progress_(step, elapsed());
  }

 private:
  static Answer answerIn(const fs::path& folder, const Command::Ending& ending) {
    if (isAnswered(folder)) return readAnswer(folder);
    const std::string printed = abridged(ending.printed);
    return {
        .refusal = fmt::format(
            "it {}{}{}",
            ending.failure.empty() ? "wrote neither output_0.npy nor error.txt" : ending.failure,
            printed.empty() ? "" : ": ", printed),
        .broke = true};
  }

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  Command::Ending call(const Folders& folders, std::string_view what) {
    std::vector<std::string> words = options_.command;
    for (const fs::path& folder : folders) words.push_back(folder.string());
    const Command command(words, folders.front().parent_path());
    ++calls;
    double lastAnswer = elapsed();
    const double begin = lastAnswer;
    for (size_t answered = 0;;) {
      const auto ending = command.endsWithin(std::chrono::milliseconds(100));
      interrupt::throwIfPending();
      if (calls == 1) secondsEach_ = ending ? elapsed() - begin : 0;
      if (ending) return *ending;
      const auto count = static_cast<size_t>(std::ranges::count_if(folders, isAnswered));
      if (count > answered) std::tie(answered, lastAnswer) = std::pair(count, elapsed());
      // One that works on another machine brings all its answers back at the end.
      const double patience =
          options_.limits.seconds + secondsEach_ * static_cast<double>(folders.size() - answered);
      if (options_.limits.seconds > 0 && elapsed() > lastAnswer + patience)
        return {
            fmt::format("gave no answer within {} s (--verify-timeout)", options_.limits.seconds)};
      tell(fmt::format("the runner has {}: {} of {} done", what, answered, folders.size()));
    }
  }

  RunnerOptions options_;
  Progress progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  // What the first call took.
  double secondsEach_ = 0;
};

}  // namespace

std::unique_ptr<Device> commandDevice(const RunnerOptions& options, Progress progress) {
  return std::make_unique<CommandDevice>(options, std::move(progress));
}

}  // namespace resize_fix
