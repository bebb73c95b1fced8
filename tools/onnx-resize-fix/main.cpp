#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "lib/io/interrupt.h"
#include "lib/io/write_model.h"
#include "lib/report/text_report.h"
#include "lib/support/text.h"
#include "passes/passes.h"
#include "tools/onnx-resize-fix/arguments.h"
#include "tools/onnx-resize-fix/terminal.h"

namespace {

using namespace resize_fix;

enum Status : uint8_t { kClean = 0, kFaultsRemain = 1, kFailed = 2 };

Status fail(std::string_view subject, std::string_view cause) {
  print(stderr, formatFailure(subject, cause, wantsColour(stderr)));
  return kFailed;
}

void startLog(const Arguments& arguments) {
  spdlog::set_default_logger(spdlog::stderr_logger_st("log"));
  spdlog::set_pattern(arguments.verbose ? "[%T.%e] %v" : "note: %v");
  spdlog::set_level(arguments.verbose ? spdlog::level::debug : spdlog::level::info);
  if (arguments.quiet) spdlog::set_level(spdlog::level::off);
}

void logEdit(std::string_view pass, const Node* node) {
  spdlog::debug("{}: changed {}", pass, node != nullptr ? printable(node->place()) : "the model");
}

Status process(const std::string& input, const std::string& name, const Arguments& arguments) {
  ModelFile model(input);
  spdlog::debug("read {}: {} bytes, and {}", printable(name), model.file().size(),
                counted(model.dataFiles().size(), "data file"));
  const Report report = runPipeline(model, arguments.options, allPasses(),
                                    arguments.verbose ? Trace(logEdit) : Trace());

  const std::string& output = arguments.output;
  if (!output.empty()) {
    ProgressLine progress;
    writeModel(model, output, {.onProgress = [&](uint64_t copied, uint64_t total) {
                 progress.update(copied, total);
               }});
    spdlog::debug("wrote {}", printable(output));
  }
  std::FILE* stream = output == "-" ? stderr : stdout;
  const std::string text = formatText(report, {name, output == "-" ? "standard output" : output,
                                               wantsColour(stream), arguments.quiet});
  // A reader such as `head` may stop early; the status still speaks of the model.
  print(stream, text);
  return (output.empty() ? report.faults() : report.faultsLeft()) > 0 ? kFaultsRemain : kClean;
}

Status run(const Arguments& arguments) {
  if (arguments.answer) return print(stdout, *arguments.answer) ? kClean : kFailed;
  startLog(arguments);
  for (const std::string& note : arguments.options.targets.notes())
    spdlog::info("{}", printable(note));
  Status worst = kClean;
  for (const std::string& input : arguments.inputs) {
    const std::string name = input == "-" ? "standard input" : input;
    try {
      worst = std::max(worst, process(input, name, arguments));
    } catch (const std::bad_alloc&) {
      worst = fail(name, "out of memory");
    } catch (const std::exception& error) {
      worst = fail(name, error.what());
    }
  }
  return worst;
}

}  // namespace

int main(int argc, char** argv) {
  interrupt::installHandlers();
  try {
    return run(parseArguments(argc, argv));
  } catch (const std::exception& error) {
    return fail("", error.what());
  }
}
