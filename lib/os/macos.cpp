// This file is compiled, but has not been run.
#include <fcntl.h>
#include <mach-o/dyld.h>

#include <array>
#include <climits>

#include "lib/os/posix.h"
#include "lib/support/text.h"

namespace resize_fix::platform {

std::optional<std::filesystem::path> pathOf(const Descriptor& file) {
  std::array<char, PATH_MAX> path{};
  if (fcntl(numberOf(file), F_GETPATH, path.data()) != 0) return std::nullopt;
  return path.data();
}

std::optional<std::filesystem::path> programPath() {
  std::array<char, PATH_MAX> path{};
  uint32_t room = PATH_MAX;
  if (_NSGetExecutablePath(path.data(), &room) != 0) return std::nullopt;
  return realPath(path.data());
}

bool renameExclusively(const std::filesystem::path& from, const std::filesystem::path& to) {
  return renamex_np(from.c_str(), to.c_str(), RENAME_EXCL) == 0;
}

std::string foldCase(const std::string& name) {
  return lowercase(name);
}

std::string libraryName(std::string_view name) {
  return "lib" + std::string(name) + ".dylib";
}

// macOS has none of these.
uint64_t copyRange(const Descriptor&, uint64_t, uint64_t, const Descriptor&) {
  return 0;
}
void reserve(const Descriptor&, uint64_t) {}
void startWriteback(const Descriptor&) {}
void startProgram() {}
void signalWhenParentDies(int) {}
void adoptOrphans() {}
std::vector<int> children() {
  return {};
}

}  // namespace resize_fix::platform
