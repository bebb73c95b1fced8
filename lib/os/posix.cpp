// What Linux, macOS and the WebAssembly build share.
#include "lib/os/posix.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <thread>

#include "lib/os/child_process.h"
#include "lib/os/command.h"
#include "lib/os/interrupt.h"
#include "lib/support/error.h"

namespace resize_fix {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (*this) close(platform::numberOf(*this));
}

namespace platform {
namespace {

using Message = ChildProcess::Message;

template <typename Call>
int64_t untilUninterrupted(const Call& call) {
  int64_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

FileStatus statusFrom(const struct stat& status) {
  using Kind = FileStatus::Kind;
  const Kind kind = S_ISREG(status.st_mode)   ? Kind::Regular
                    : S_ISDIR(status.st_mode) ? Kind::Folder
                    : S_ISCHR(status.st_mode) ? Kind::Device
                                              : Kind::Stream;
  return {kind,
          static_cast<uint64_t>(status.st_size),
          {status.st_dev, status.st_ino},
          status.st_mode & 0777U};
}

Descriptor openFolder(const fs::path& folder) {
  return Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

bool closeOnExec(const std::array<int, 2>& ends) {
  return std::ranges::all_of(ends, [](int end) { return fcntl(end, F_SETFD, FD_CLOEXEC) == 0; });
}

// The child drops the deferrals that it inherited, and treats the parent's death as an interrupt.
void startChildOf(pid_t parent) {
  interrupt::forgetDeferrals();
  // Not SIGKILL, which would leave temporary files, nor SIGTERM, which the user may have ignored.
  std::signal(SIGUSR1, interrupt::arrive);
  sigset_t signals{};
  sigaddset(&signals, SIGUSR1);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  signalWhenParentDies(SIGUSR1);
  if (getppid() != parent) dieOf(SIGUSR1);
}

[[noreturn]] void become(Message words, int output) {
  // In a new session, Ctrl-C does not reach the command, and one signal can reach all of its
  // children.
  setsid();
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output, stream);
  dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  setenv("ORT_DISABLE_TELEMETRY", "1", 0);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  fmt::print(stderr, "cannot start '{}': {}\n", words[0], lastSystemError());
  _exit(127);
}

// Keeps only the end of the output, however long it is. Returns whether anything was read.
bool readPrinted(int from, int milliseconds, std::string& printed) {
  pollfd waiting{from, POLLIN, 0};
  std::array<char, 1 << 16> buffer{};
  const ssize_t count =
      poll(&waiting, 1, milliseconds) > 0 ? read(from, buffer.data(), buffer.size()) : 0;
  if (count <= 0) return false;
  printed.append(buffer.data(), static_cast<size_t>(count));
  printed.erase(0, printed.size() - std::min(printed.size(), Command::kPrintedKept));
  return true;
}

void endAll(pid_t leader) {
  // Give the command one second to remove its own files, such as those on a device.
  kill(-leader, SIGTERM);
  for (int turn = 0; turn < 100 && kill(-leader, 0) == 0; ++turn) {
    if (waitpid(-1, nullptr, WNOHANG) <= 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill(-leader, SIGKILL);
  // Processes that left the command's group become our children when their parents end.
  for (bool stoppedAny = true; stoppedAny;) {
    stoppedAny = false;
    for (const int child : children())
      stoppedAny |= kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child;
  }
}

std::string failureOf(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  return status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

Message watch(const Message& words, const fs::path& scratch, pid_t owner) {
  interrupt::installHandlers();
  std::signal(SIGCHLD, SIG_DFL);
  const interrupt::Deferral deferral;
  adoptOrphans();
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 && closeOnExec(ends) ? fork() : -1;
  if (child < 0) return {"could not be started", lastSystemError()};
  if (child == 0) become(words, ends[1]);

  int status = 0;
  std::string printed;
  while (!interrupt::isPending() && waitpid(child, &status, WNOHANG) == 0)
    readPrinted(ends[0], 10, printed);
  endAll(child);
  for (int turn = 0; turn < 16 && readPrinted(ends[0], 0, printed); ++turn) {
  }
  std::error_code ignored;
  if (getppid() != owner) fs::remove_all(scratch, ignored);
  return {failureOf(status), printed};
}

}  // namespace

std::error_code lastError() {
  return {errno, std::generic_category()};
}

Descriptor open(const fs::path& path, Access access) {
  const int flags = access == Access::Write  ? O_WRONLY
                    : access == Access::Read ? O_RDONLY
                                             : O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC));
}

Descriptor create(const fs::path& path, const fs::path& standsFor, uint32_t permissions) {
  if (statusOf(standsFor)) permissions = 0600;
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
}

bool finishWriting(const Descriptor& file, const fs::path& standsFor, bool syncs) {
  const int number = numberOf(file);
  if (struct stat old{}; stat(standsFor.c_str(), &old) == 0) {
    // Only a privileged user may give a file away; for others it stays their own.
    if (fchown(number, old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(number, static_cast<uid_t>(-1), old.st_gid);
    if (fchmod(number, old.st_mode & 07777U) != 0 && errno != EPERM && errno != ENOTSUP)
      return false;
  }
  if (syncs && fsync(number) != 0 && errno != EINVAL) return false;
  // A network file system may report a full disk only on closing.
  return close(dup(number)) == 0;
}

Descriptor createTemporary(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file) unlink(path.c_str());
  return file;
}

bool createPrivateFolder(const fs::path& path) {
  return mkdir(path.c_str(), 0700) == 0;
}

std::optional<FileStatus> statusOf(const Descriptor& file) {
  struct stat status{};
  return fstat(numberOf(file), &status) == 0 ? std::optional(statusFrom(status)) : std::nullopt;
}

std::optional<FileStatus> statusOf(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(statusFrom(status)) : std::nullopt;
}

bool isReadOnly(const fs::path& path) {
  const auto status = statusOf(path);
  return status && ((status->permissions & 0222U) == 0 ||
                    (access(path.c_str(), W_OK) != 0 && errno == EACCES));
}

bool isLink(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored);
}

std::optional<fs::path> realPath(const fs::path& path) {
  std::array<char, PATH_MAX> real{};
  if (realpath(path.c_str(), real.data()) == nullptr) return std::nullopt;
  return real.data();
}

int64_t readSome(const Descriptor& from, char* into, size_t length) {
  return untilUninterrupted([&] { return read(numberOf(from), into, length); });
}

int64_t readSomeAt(const Descriptor& from, uint64_t offset, char* into, size_t length) {
  return untilUninterrupted(
      [&] { return pread(numberOf(from), into, length, static_cast<off_t>(offset)); });
}

int64_t writeSome(const Descriptor& to, std::string_view bytes) {
  return untilUninterrupted([&] { return write(numberOf(to), bytes.data(), bytes.size()); });
}

void syncFolder(const fs::path& folder) {
  if (const Descriptor opened = openFolder(folder)) fsync(numberOf(opened));
}

Descriptor lockFolder(const fs::path& folder) {
  Descriptor lock = openFolder(folder);
  if (lock) flock(numberOf(lock), LOCK_EX);
  return lock;
}

bool replace(const fs::path& from, const fs::path& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

bool renameToNewName(const fs::path& from, const fs::path& to) {
  if (renameExclusively(from, to)) return true;
  if (errno != EINVAL && errno != ENOSYS && errno != ENOTSUP) return false;
  if (!statusOf(to)) return replace(from, to);
  errno = EEXIST;
  return false;
}

bool matchesGlob(const std::string& glob, const std::string& name) {
  return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

std::vector<std::string> expandWildcards(const std::string& path) {
  return {path};
}

Descriptor duplicate(std::FILE* stream) {
  return Descriptor(fcntl(fileno(stream), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

bool fillIfClosed(std::FILE* stream) {
  // open() gives the lowest free descriptor.
  return duplicate(stream) || ::open("/dev/null", O_RDWR) == fileno(stream);
}

bool isTerminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

size_t widthOf(std::FILE* stream) {
  winsize size{};
  return isTerminal(stream) && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool enableColour(std::FILE* /*terminal*/) {
  return variable("TERM") != "dumb";
}

bool print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

void silence() {
  const Descriptor nowhere = open("/dev/null", Access::Write);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(numberOf(nowhere), stream);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string hostName() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

void setVariable(const char* name, const char* value) {
  setenv(name, value, 1);
}

void catchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks for a signal to stay ignored.
    if (std::signal(signal, interrupt::arrive) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void dieOf(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::optional<Child> startChild(const std::function<void(const Descriptor&)>& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return std::nullopt;
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t parent = getpid();
  const pid_t child = closeOnExec(ends) ? fork() : -1;
  if (child < 0) return std::nullopt;
  if (child > 0) return Child{.channel = std::move(ours), .process = child};
  startChildOf(parent);
  ours = Descriptor();
  // Never returns or unwinds: the frames above belong to the parent.
  try {
    serve(theirs);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

Descriptor channelToParent() {
  return Descriptor();
}

int64_t sendSome(const Descriptor& channel, std::string_view bytes) {
  return untilUninterrupted(
      [&] { return send(numberOf(channel), bytes.data(), bytes.size(), MSG_NOSIGNAL); });
}

std::vector<bool> awaitAny(const std::vector<const Descriptor*>& channels,
                           std::chrono::milliseconds time) {
  std::vector<pollfd> waiting(channels.size());
  std::ranges::transform(channels, waiting.begin(), [](const Descriptor* channel) {
    return pollfd{channel != nullptr ? numberOf(*channel) : -1, POLLIN, 0};
  });
  poll(waiting.data(), static_cast<nfds_t>(waiting.size()), static_cast<int>(time.count()));
  std::vector<bool> ready(waiting.size());
  for (size_t i = 0; i < waiting.size(); ++i) ready[i] = waiting[i].revents != 0;
  return ready;
}

void stop(const Child& child, Stop how) {
  kill(child.process, std::array{SIGTERM, SIGUSR1, SIGKILL}.at(static_cast<size_t>(how)));
}

void dismiss(Child& child) {
  // Closing the socket is not enough, because children that were forked later hold this end too.
  shutdown(numberOf(child.channel), SHUT_RDWR);
  untilUninterrupted([&] { return waitpid(child.process, nullptr, 0); });
}

void* loadFunction(const fs::path& library, const char* name) {
  void* loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  // Without a package's development files there is only the name with a version.
  if (loaded == nullptr && !library.has_parent_path())
    loaded = dlopen((library.string() + ".1").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (loaded == nullptr) throw Error("{}", dlerror());
  return dlsym(loaded, name);
}

}  // namespace platform

// A separate process watches the command, so that the command is stopped even if this process is
// killed.
struct Command::Running {
  ChildProcess watcher;
};

Command::Command(const std::vector<std::string>& words, const fs::path& scratch)
    : running_(
          new Running{ChildProcess([&, owner = getpid()](const ChildProcess::Message& request) {
            return platform::watch(request, scratch, owner);
          })}) {
  running_->watcher.send(words);
}

Command::~Command() {
  running_->watcher.stop(platform::Stop::Interrupt);
}

std::optional<Command::Ending> Command::endsWithin(std::chrono::milliseconds time) const {
  if (!running_->watcher.answersWithin(time)) return std::nullopt;
  const auto answer = running_->watcher.receive();
  return answer ? Ending{(*answer)[0], (*answer)[1]} : Ending{"was interrupted"};
}

}  // namespace resize_fix
