#include "lib/os/platform.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace resize_fix::platform {

#ifdef __linux__

uint64_t copyRange(int from, uint64_t offset, uint64_t length, int to) {
  auto position = static_cast<off_t>(offset);
  const ssize_t copied = copy_file_range(from, &position, to, nullptr, length, 0);
  return copied > 0 ? static_cast<uint64_t>(copied) : 0;
}

void startWriteback(int descriptor) {
  sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

std::optional<std::filesystem::path> pathOf(int descriptor) {
  std::error_code failed;
  auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), failed);
  return failed ? std::nullopt : std::optional(path);
}

std::optional<std::filesystem::path> programPath() {
  std::error_code failed;
  auto path = std::filesystem::read_symlink("/proc/self/exe", failed);
  return failed ? std::nullopt : std::optional(path);
}

void signalWhenParentDies(int signal) {
  prctl(PR_SET_PDEATHSIG, signal);
}

void adoptOrphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<int> children() {
  std::vector<int> found;
  std::error_code failed;
  for (std::filesystem::directory_iterator entry("/proc", failed), end; !failed && entry != end;
       entry.increment(failed)) {
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    std::string line;
    std::getline(std::ifstream(entry->path() / "stat"), line, '\0');
    char state = 0;
    int parent = 0;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
    if (parent == getpid()) found.push_back(std::stoi(line));
  }
  return found;
}

#else

void signalWhenParentDies(int) {}
void adoptOrphans() {}
std::vector<int> children() {
  return {};
}
std::optional<std::filesystem::path> programPath() {
  return std::nullopt;
}

uint64_t copyRange(int, uint64_t, uint64_t, int) {
  return 0;
}
void startWriteback(int) {}
std::optional<std::filesystem::path> pathOf(int) {
  return std::nullopt;
}

#endif

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string libraryName(std::string_view name) {
  return "lib" + std::string(name) + ".so";
}

bool renameToNewName(const std::filesystem::path& from, const std::filesystem::path& to) {
#ifdef __linux__
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if (errno != EINVAL && errno != ENOSYS) return false;
#endif
  if (access(to.c_str(), F_OK) == 0) {
    errno = EEXIST;
    return false;
  }
  return std::rename(from.c_str(), to.c_str()) == 0;
}

}  // namespace resize_fix::platform
