#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "lib/os/posix.h"

namespace resize_fix::platform {
namespace {

std::optional<std::filesystem::path> linkedFrom(const std::string& link) {
  std::error_code failed;
  auto path = std::filesystem::read_symlink(link, failed);
  return failed ? std::nullopt : std::optional(path);
}

// copy_file_range would shift the bytes through a pipe of 64 KiB, and fill small pages from it.
uint64_t copyThroughPipe(const Descriptor& from, off_t position, uint64_t length,
                         const Descriptor& to) {
  constexpr int kAtOnce = 1 << 19;
  // Only regular files are written in this way. Another program's pipe would keep referring to the
  // input's pages.
  const auto status = statusOf(to);
  std::array<int, 2> ends{};
  if (!status || status->kind != FileStatus::Kind::Regular || pipe2(ends.data(), O_CLOEXEC) != 0)
    return 0;
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  if (fcntl(ends[1], F_SETPIPE_SZ, 2 * kAtOnce) < 0) return 0;
  uint64_t copied = 0;
  while (copied < length) {
    const ssize_t taken = splice(numberOf(from), &position, ends[1], nullptr,
                                 std::min<uint64_t>(length - copied, kAtOnce), 0);
    const ssize_t given =
        taken > 0 ? splice(ends[0], nullptr, numberOf(to), nullptr, static_cast<size_t>(taken), 0)
                  : 0;
    if (given > 0) copied += static_cast<uint64_t>(given);
    if (given <= 0 || given < taken) break;
  }
  return copied;
}

}  // namespace

std::optional<std::filesystem::path> pathOf(const Descriptor& file) {
  return linkedFrom("/proc/self/fd/" + std::to_string(file.number()));
}

std::optional<std::filesystem::path> programPath() {
  return linkedFrom("/proc/self/exe");
}

uint64_t copyRange(const Descriptor& from, uint64_t offset, uint64_t length, const Descriptor& to) {
  auto position = static_cast<off_t>(offset);
  // Some file systems can share whole pages between files.
  constexpr uint64_t kPage = 4096;
  if (offset % kPage != 0) return copyThroughPipe(from, position, length, to);
  const ssize_t copied =
      copy_file_range(numberOf(from), &position, numberOf(to), nullptr, length, 0);
  return copied > 0 ? static_cast<uint64_t>(copied) : 0;
}

void reserve(const Descriptor& file, uint64_t length) {
  std::ignore = fallocate(numberOf(file), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(length));
}

void startWriteback(const Descriptor& file) {
  sync_file_range(numberOf(file), 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool renameExclusively(const std::filesystem::path& from, const std::filesystem::path& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0;
}

std::string foldCase(const std::string& name) {
  return name;
}

// A short run would spend a tenth of its time touching new pages one by one.
void startProgram() {
  constexpr int kKept = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kKept / 2);
  mallopt(M_TRIM_THRESHOLD, kKept);
  constexpr size_t kUsualHeap = size_t{1664} << 10;
  // MADV_POPULATE_WRITE, which old headers lack and old kernels refuse.
  constexpr int kPopulate = 23;
  void* heap = valloc(kUsualHeap);
  madvise(heap, kUsualHeap, kPopulate);
  free(heap);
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

std::string libraryName(std::string_view name) {
  return "lib" + std::string(name) + ".so";
}

}  // namespace resize_fix::platform
