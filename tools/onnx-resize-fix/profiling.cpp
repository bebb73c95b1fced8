#include "tools/onnx-resize-fix/profiling.h"

#include <spdlog/spdlog.h>

#include "lib/execute/libraries.h"
#include "lib/profiler/write_profile.h"
#include "lib/support/text.h"
#include "tools/onnx-resize-fix/terminal.h"

using namespace resize_fix;

std::string profileBackend(const Arguments& arguments) {
  const Settings& settings = arguments.settings;
  ProgressLine line;
  ProfileJob job{.path = arguments.newProfile.value(),
                 .command = {},
                 .limits = settings.runner ? settings.runner->limits : settings.verify.value(),
                 .log = [&](const std::string& text) {
                   line.clear();
                   spdlog::info("{}", printable(text));
                 }};
  checkProfilePath(job.path);
  const Progress progress = [&](std::string_view step, double seconds) {
    if (!arguments.quiet) line.showStep("measuring", step, seconds);
  };
  job.command = settings.runner ? settings.runner->command : std::vector{job.limits.python};
  const auto device = settings.runner ? commandDevice(*settings.runner, progress)
                                      : (namesPlugin(job.limits) ? pluginDevice : pythonDevice)(
                                            job.limits, progress);
  const std::string summary = writeProfile(*device, job);
  line.clear();
  return arguments.quiet ? "" : summary;
}
