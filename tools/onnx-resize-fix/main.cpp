#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <cstring>

#include "lib/os/interrupt.h"
#include "lib/support/text.h"
#include "tools/onnx-resize-fix/arguments.h"
#include "tools/onnx-resize-fix/jobs.h"
#include "tools/onnx-resize-fix/pool.h"
#include "tools/onnx-resize-fix/standard_streams.h"
#include "tools/onnx-resize-fix/terminal.h"

namespace {

using namespace resize_fix;
using Message = ChildProcess::Message;

constexpr int kFailed = 2;

void startLog(const Arguments& arguments) {
  spdlog::set_default_logger(spdlog::stderr_logger_st("log"));
  spdlog::set_pattern(arguments.verbose ? "[%T.%e] %v" : "note: %v");
  spdlog::set_level(arguments.quiet ? spdlog::level::off : spdlog::level::info);
  if (arguments.verbose) spdlog::set_level(spdlog::level::debug);
}

// A plugin is code, and the user did not type this one's path. So -q does not hide the note.
void announcePluginFromFile(const std::optional<VerifyOptions>& verify) {
  if (!verify || verify->searchesBesidePlugin) return;
  print(stderr, fmt::format("note: loading the plugin library {}, which the options file names\n",
                            printable(std::filesystem::absolute(verify->provider).string())));
}

// The command that does this one job.
std::string commandFor(const Job& job, const Arguments& arguments) {
  const auto path = [](const std::string& name) {
    return shellWord(name.size() > 1 && name.starts_with('-') ? "./" + name : name);
  };
  const bool namesOutput = !job.output.empty() && !arguments.inPlace;
  return fmt::format("{} {}{}{}", shellWord(arguments.program), path(job.input),
                     namesOutput ? " -o " + path(job.output) : "", arguments.typedOptions);
}

Outcome perform(const Task& task, const Arguments& arguments, ProgressLine* progress) {
  if (!task.error.empty()) return {.model = task.job.input, .error = task.error};
  const std::string name = printable(task.job.input);
  Settings settings = arguments.settings;
  settings.options.command = commandFor(task.job, arguments);
  if (arguments.verbose)
    settings.trace = [&](std::string_view pass, const Node* node) {
      spdlog::debug("{}: {}: changed {}", name, pass,
                    node != nullptr ? printable(node->place()) : "the model");
    };
  if (arguments.verbose)
    settings.log = [&](std::string_view text) { spdlog::debug("{}: {}", name, printable(text)); };
  if (progress != nullptr)
    settings.write.onProgress = [&](uint64_t copied, uint64_t total) {
      progress->showCopy(copied, total);
    };
  // A log or a batch gets a line now and then, in place of one that is rewritten.
  constexpr double kSecondsBetweenLines = 5;
  settings.progress = [&, next = kSecondsBetweenLines](std::string_view step,
                                                       double seconds) mutable {
    if (arguments.quiet || (progress != nullptr && progress->showVerifying(step, seconds)) ||
        seconds < next)
      return;
    next = seconds + kSecondsBetweenLines;
    spdlog::info("{}: verifying, {:.0f} s: {}", name, seconds, step);
  };
  spdlog::debug("{}: reading", name);
  Outcome outcome = process(task.job, settings);
  spdlog::debug("{}: {}", name, nameOf(outcome.status()));
  return outcome;
}

// Prints a report as its models finish. Workers render their own sections, which come as messages.
class Reporter {
 public:
  explicit Reporter(const Arguments& arguments)
      : format_(*arguments.format),
        stream_(arguments.output == "-" ? stderr : stdout),
        style_{wantsColour(stream_), arguments.quiet} {
    write(format_.opening());
  }

  [[nodiscard]] Message render(const Outcome& outcome) const {
    const Tally tally = Tally::of(outcome);
    return {format_.section(outcome, style_),
            outcome.status() == Status::Failed
                ? formatFailure(outcome.model, outcome.whatStoppedIt(), wantsColour(stderr))
                : "",
            std::string(reinterpret_cast<const char*>(&tally), sizeof tally)};
  }

  void add(const Message& rendered) {
    const std::string& section = rendered[0];
    if (!section.empty() && std::exchange(hasSections_, true)) write(format_.separator);
    write(section);
    print(stderr, rendered[1]);
    Tally tally;
    std::memcpy(&tally, rendered[2].data(), sizeof tally);
    tally_.add(tally);
  }

  int finish() {
    write(format_.closing(tally_, style_));
    if (failure_.empty()) return tally_.exitStatus();
    print(stderr, formatFailure("cannot write the report", failure_, wantsColour(stderr)));
    return std::max(kFailed, tally_.exitStatus());
  }

 private:
  // A reader such as `head` may stop early; the status still speaks of the models.
  void write(std::string_view text) {
    if (!print(stream_, text) && errno != EPIPE) failure_ = lastSystemError();
  }

  const Format& format_;
  std::FILE* stream_;
  Style style_;
  Tally tally_;
  bool hasSections_ = false;
  std::string failure_;
};

int run(const Arguments& arguments) {
  checkStandardStreams(arguments.inputs);
  if (arguments.answer) return print(stdout, *arguments.answer) ? 0 : kFailed;
  startLog(arguments);
  for (const std::string& note : arguments.settings.options.targets.notes())
    spdlog::info("{}", printable(note));

  const std::vector<Task> tasks = planTasks(arguments);
  for (const Task& task : tasks) refuseOutputOnStandardStream(task.job.output);
  announcePluginFromFile(arguments.settings.verify);
  Reporter reporter(arguments);
  ProgressLine progress;
  if (tasks.size() == 1) {
    const Outcome outcome = perform(tasks.front(), arguments, &progress);
    progress.clear();
    reporter.add(reporter.render(outcome));
    return reporter.finish();
  }
  runInPool(
      tasks.size(), arguments.processes,
      [&](size_t index) { return reporter.render(perform(tasks[index], arguments, nullptr)); },
      [&](size_t index, const std::optional<Message>& rendered) {
        progress.clear();
        reporter.add(rendered
                         ? *rendered
                         : reporter.render(
                               {.model = tasks[index].job.input,
                                .error = "the process that worked on it was killed or crashed"}));
        if (!arguments.verbose) progress.showModels(index + 1, tasks.size());
      });
  progress.clear();
  return reporter.finish();
}

}  // namespace

int main(int argc, char** argv) {
  interrupt::installHandlers();
  try {
    // All output is flushed, and freeing onnx's operator schemas would take a tenth of a short run.
    std::_Exit(run(parseArguments(argc, argv)));
  } catch (const std::exception& error) {
    print(stderr, formatFailure("", error.what(), wantsColour(stderr)));
    return kFailed;
  }
}
