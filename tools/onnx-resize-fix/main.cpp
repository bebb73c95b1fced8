#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "lib/execute/runtime.h"
#include "lib/os/interrupt.h"
#include "lib/support/text.h"
#include "tools/onnx-resize-fix/arguments.h"
#include "tools/onnx-resize-fix/jobs.h"
#include "tools/onnx-resize-fix/model_options.h"
#include "tools/onnx-resize-fix/overwrites.h"
#include "tools/onnx-resize-fix/pool.h"
#include "tools/onnx-resize-fix/profiling.h"
#include "tools/onnx-resize-fix/reporter.h"
#include "tools/onnx-resize-fix/standard_streams.h"
#include "tools/onnx-resize-fix/terminal.h"

namespace {

using namespace resize_fix;
using Message = ChildProcess::Message;

// spdlog's own sink would garble accented letters in a Windows console.
class StandardErrorSink : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    print(stderr, {line.data(), line.size()});
  }
  void flush_() override {}
};

void startLog(const Arguments& arguments) {
  spdlog::set_default_logger(spdlog::create<StandardErrorSink>("log"));
  spdlog::set_pattern(arguments.verbose ? "[%T.%e] %v" : "note: %v");
  spdlog::set_level(arguments.quiet ? spdlog::level::off : spdlog::level::info);
  if (arguments.verbose) spdlog::set_level(spdlog::level::debug);
}

void announce(const std::vector<Task>& tasks) {
  std::set<std::string> notes;
  std::set<std::string> plugins;
  for (const Task& task : tasks) {
    const Settings& settings = *task.settings;
    notes.insert(settings.options.targets.notes().begin(), settings.options.targets.notes().end());
    if (settings.verify && !settings.verify->searchesBesidePlugin)
      plugins.insert(settings.verify->provider);
  }
  for (const std::string& note : notes) spdlog::info("{}", printable(note));
  // A plugin is code, and the user did not type this one's path. So -q does not hide the note.
  for (const std::string& plugin : plugins)
    print(stderr, fmt::format("note: loading the plugin library {}, which the options file names\n",
                              printable(std::filesystem::absolute(plugin).string())));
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
  Settings settings = *task.settings;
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
  // A log or a batch gets a new line every few seconds, instead of one line that is updated.
  constexpr double kSecondsBetweenLines = 5;
  settings.progress = [&, next = kSecondsBetweenLines](std::string_view step,
                                                       double seconds) mutable {
    if (arguments.quiet ||
        (progress != nullptr && progress->showStep("verifying", step, seconds)) || seconds < next)
      return;
    next = seconds + kSecondsBetweenLines;
    spdlog::info("{}: verifying, {:.0f} s: {}", name, seconds, step);
  };
  spdlog::debug("{}: reading", name);
  Job job = task.job;
  job.surveyed = arguments.surveyed;
  job.listsChanges =
      arguments.showsDiff || (arguments.format == &kHtmlFormat && !arguments.onlySurveys);
  // In a batch the cores are busy with other models.
  job.surveyThreads = progress != nullptr ? arguments.processes : 1;
  Outcome outcome = process(job, settings);
  spdlog::debug("{}: {}", name, nameOf(outcome.status()));
  return outcome;
}

int run(const Arguments& arguments) {
  checkStandardStreams(arguments.inputs);
  if (arguments.answer) return print(stdout, *arguments.answer) ? 0 : kFailed;
  startLog(arguments);
  if (arguments.newProfile) return print(stdout, profileBackend(arguments)) ? 0 : kFailed;
  std::vector<Task> tasks = planTasks(arguments);
  assignSettings(tasks, arguments);
  for (const Task& task : tasks) refuseOutputOnStandardStream(task.job.output);
  refuseOverwrites(tasks, arguments);
  announce(tasks);
  Reporter reporter(arguments, tasks.size());
  const auto render = [&](size_t index, Outcome outcome) {
    return reporter.render(std::move(outcome), tasks[index].settings->options);
  };
  ProgressLine progress;
  if (tasks.size() == 1) {
    Outcome outcome = perform(tasks.front(), arguments, &progress);
    progress.clear();
    reporter.add(render(0, std::move(outcome)));
    return reporter.finish();
  }
  runInPool(
      tasks.size(), arguments.processes,
      [&](size_t index) { return render(index, perform(tasks[index], arguments, nullptr)); },
      [&](size_t index, const std::optional<Message>& rendered) {
        progress.clear();
        reporter.add(
            rendered
                ? *rendered
                : render(index, {.model = tasks[index].job.input,
                                 .error = "the process that worked on it was killed or crashed"}));
        if (!arguments.verbose) progress.showModels(index + 1, tasks.size());
      });
  progress.clear();
  return reporter.finish();
}

}  // namespace

int main(int argc, char** argv) {
  platform::startProgram();
  ChildProcess::serveIfChild(Runtime::server());
  interrupt::installHandlers();
  try {
    const int status = run(parseArguments(argc, argv));
    // All output is flushed. A reader of it can go on while the system frees this process, and
    // freeing each object first would only take time.
    std::fclose(stdout);
    std::_Exit(status);
  } catch (const std::exception& error) {
    print(stderr, formatFailure("", error.what(), wantsColour(stderr)));
    return kFailed;
  }
}
