#include "tools/onnx-resize-fix/standard_streams.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "lib/os/input_file.h"
#include "lib/support/error.h"

namespace {

using resize_fix::Error;

bool isClosed(int stream) {
  return fcntl(stream, F_GETFD) < 0;
}

bool goesTo(int stream, const struct stat& file) {
  struct stat opened{};
  return fstat(stream, &opened) == 0 && opened.st_dev == file.st_dev &&
         opened.st_ino == file.st_ino;
}

}  // namespace

void checkStandardStreams(const std::vector<std::string>& inputs) {
  if (isClosed(STDOUT_FILENO))
    throw Error("standard output is closed; to discard it, redirect it to /dev/null");
  if (isClosed(STDIN_FILENO) && std::ranges::count(inputs, "-") > 0)
    throw Error("standard input is closed, so there is no model to read from -");
  // open() gives the lowest free descriptor.
  for (const int stream : {STDIN_FILENO, STDERR_FILENO}) {
    if (isClosed(stream) && open("/dev/null", O_RDWR) != stream)
      throw Error("cannot open /dev/null: {}", resize_fix::lastSystemError());
  }
}

void refuseOutputOnStandardStream(const std::string& output) {
  struct stat file{};
  if (output == "-") {
    if (fstat(STDOUT_FILENO, &file) == 0 && !S_ISCHR(file.st_mode) && goesTo(STDERR_FILENO, file))
      throw Error(
          "with -o - the report goes to standard error, which is also standard output and would "
          "corrupt the model; redirect the two apart");
    return;
  }
  if (stat(output.c_str(), &file) != 0) return;
  // A device such as /dev/null can take both.
  if (goesTo(STDOUT_FILENO, file) && (!S_ISCHR(file.st_mode) || isatty(STDOUT_FILENO) != 0))
    throw Error(
        "the output {} is also standard output, where the report goes; send the report elsewhere, "
        "or use -o -",
        output);
  if (goesTo(STDERR_FILENO, file) && S_ISREG(file.st_mode))
    throw Error("the output {} is also standard error; send that elsewhere", output);
}
