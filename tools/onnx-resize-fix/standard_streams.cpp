#include "tools/onnx-resize-fix/standard_streams.h"

#include <algorithm>

#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace {

using namespace resize_fix;
using Kind = platform::FileStatus::Kind;

bool goesTo(std::FILE* stream, const platform::FileStatus& file) {
  const auto opened = platform::statusOf(platform::duplicate(stream));
  return opened && opened->identity == file.identity;
}

}  // namespace

void checkStandardStreams(const std::vector<std::string>& inputs) {
  if (!platform::duplicate(stdout))
    throw Error("standard output is closed; to discard it, redirect it to /dev/null");
  if (!platform::duplicate(stdin) && std::ranges::count(inputs, "-") > 0)
    throw Error("standard input is closed, so there is no model to read from -");
  if (!platform::fillIfClosed(stdin) || !platform::fillIfClosed(stderr))
    throw Error("cannot open /dev/null: {}", lastSystemError());
}

void refuseOutputOnStandardStream(const std::string& output) {
  const auto file =
      output == "-" ? platform::statusOf(platform::duplicate(stdout)) : platform::statusOf(output);
  if (!file) return;
  if (output == "-") {
    if (platform::isTerminal(stdout))
      throw Error("with -o - the model would go to the terminal; redirect it to a file or a pipe");
    if (file->kind != Kind::Device && goesTo(stderr, *file))
      throw Error(
          "with -o - the report goes to standard error, which is also standard output and would "
          "corrupt the model; redirect the two apart");
    return;
  }

  // A device such as /dev/null can take both.
  if (goesTo(stdout, *file) && (file->kind != Kind::Device || platform::isTerminal(stdout)))
    throw Error(
        "the output {} is also standard output, where the report goes; send the report elsewhere, "
        "or use -o -",
        output);
  if (goesTo(stderr, *file) && file->kind == Kind::Regular)
    throw Error("the output {} is also standard error; send that elsewhere", output);
}
