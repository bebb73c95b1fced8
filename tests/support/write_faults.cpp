// Preloaded into the tool, this makes its Nth call that changes a file go wrong.
//   FAULT_AT      N
//   FAULT_SIGNAL  raise this signal there; without it, the call fails with ENOSPC
//   FAULT_MARK    a path to create once the fault has struck
//   FAULT_NO_KERNEL_COPY  1 refuses copy_file_range, as some file systems do
//   FAULT_SHORT   1 lets each splice out of a pipe do only a part
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

long numberIn(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

// A full disk stays full, so every later call fails too.
bool fails() {
  static long calls = 0;
  if (++calls < numberIn("FAULT_AT")) return false;
  if (const char* mark = std::getenv("FAULT_MARK")) mkdir(mark, 0700);
  const auto signal = static_cast<int>(numberIn("FAULT_SIGNAL"));
  if (signal != 0 && calls == numberIn("FAULT_AT")) std::raise(signal);
  errno = ENOSPC;
  return signal == 0;
}

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
  return file > STDERR_FILENO && fails() ? -1 : real(write, "write")(file, bytes, count);
}

ssize_t copy_file_range(int from, off64_t* fromOffset, int to, off64_t* toOffset, size_t count,
                        unsigned flags) {
  if (numberIn("FAULT_NO_KERNEL_COPY") != 0) {
    errno = EXDEV;
    return -1;
  }
  return fails() ? -1
                 : real(copy_file_range, "copy_file_range")(from, fromOffset, to, toOffset, count,
                                                            flags);
}

ssize_t splice(int from, off64_t* fromOffset, int to, off64_t* toOffset, size_t count,
               unsigned flags) {
  const bool isShort = numberIn("FAULT_SHORT") != 0 && fromOffset == nullptr;
  return fails() ? -1
                 : real(splice, "splice")(from, fromOffset, to, toOffset,
                                          isShort ? count / 3 : count, flags);
}

int fsync(int file) {
  return fails() ? -1 : real(fsync, "fsync")(file);
}

int rename(const char* from, const char* to) noexcept {
  return fails() ? -1 : real(rename, "rename")(from, to);
}

int renameat2(int fromFolder, const char* from, int toFolder, const char* to,
              unsigned flags) noexcept {
  return fails() ? -1 : real(renameat2, "renameat2")(fromFolder, from, toFolder, to, flags);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
