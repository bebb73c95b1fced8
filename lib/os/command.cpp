#include "lib/os/command.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "lib/os/interrupt.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

using Message = ChildProcess::Message;

[[noreturn]] void become(Message words, int output) {
  // Ctrl-C then reaches only us, and one signal reaches all of its own children.
  setsid();
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output, stream);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  setenv("ORT_DISABLE_TELEMETRY", "1", 0);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  fmt::print(stderr, "cannot start '{}': {}\n", words[0], lastSystemError());
  _exit(127);
}

// Keeps only the end, however much comes. Returns whether there was any.
bool readSome(int pipe, int milliseconds, std::string& printed) {
  constexpr size_t kKept = 4096;
  pollfd waiting{pipe, POLLIN, 0};
  std::array<char, 1 << 16> buffer{};
  const ssize_t count =
      poll(&waiting, 1, milliseconds) > 0 ? read(pipe, buffer.data(), buffer.size()) : 0;
  if (count <= 0) return false;
  printed.append(buffer.data(), static_cast<size_t>(count));
  printed.erase(0, printed.size() - std::min(printed.size(), kKept));
  return true;
}

void endAll(pid_t leader) {
  // A second in which to remove its own files, such as those on a device.
  kill(-leader, SIGTERM);
  for (int turn = 0; turn < 100 && kill(-leader, 0) == 0; ++turn) {
    if (waitpid(-1, nullptr, WNOHANG) <= 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill(-leader, SIGKILL);
  // Those that left its group become our children as their parents end.
  for (bool stoppedAny = true; stoppedAny;) {
    stoppedAny = false;
    for (const int child : platform::children())
      stoppedAny |= kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child;
  }
}

std::string failureOf(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  return status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

Message watch(const Message& words, const std::filesystem::path& scratch, pid_t owner) {
  interrupt::installHandlers();
  std::signal(SIGCHLD, SIG_DFL);
  const interrupt::Deferral deferral;
  platform::adoptOrphans();
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) return {"could not be started", lastSystemError()};
  if (child == 0) become(words, ends[1]);

  int status = 0;
  std::string printed;
  while (!interrupt::isPending() && waitpid(child, &status, WNOHANG) == 0)
    readSome(ends[0], 10, printed);
  endAll(child);
  for (int turn = 0; turn < 16 && readSome(ends[0], 0, printed); ++turn) {
  }
  std::error_code ignored;
  if (getppid() != owner) std::filesystem::remove_all(scratch, ignored);
  return {failureOf(status), printed};
}

}  // namespace

Command::Command(const std::vector<std::string>& words, const std::filesystem::path& scratch)
    : watcher_([&, owner = getpid()](const Message& request) {
        return watch(request, scratch, owner);
      }) {
  watcher_.send(words);
}

std::optional<Command::Ending> Command::endsWithin(std::chrono::milliseconds time) const {
  if (!watcher_.answersWithin(time)) return std::nullopt;
  const auto answer = watcher_.receive();
  return answer ? Ending{(*answer)[0], (*answer)[1]} : Ending{"was interrupted"};
}

}  // namespace resize_fix
