#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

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

}  // namespace

std::optional<std::filesystem::path> pathOf(const Descriptor& file) {
  return linkedFrom("/proc/self/fd/" + std::to_string(file.number()));
}

std::optional<std::filesystem::path> programPath() {
  return linkedFrom("/proc/self/exe");
}

uint64_t copyRange(const Descriptor& from, uint64_t offset, uint64_t length, const Descriptor& to) {
  auto position = static_cast<off_t>(offset);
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
