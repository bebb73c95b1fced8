// In the web page, files are in Emscripten's memory, and there is only one process.
#include <cerrno>

#include "lib/os/posix.h"

namespace resize_fix::platform {

std::optional<std::filesystem::path> pathOf(const Descriptor&) {
  return std::nullopt;
}
std::optional<std::filesystem::path> programPath() {
  return std::nullopt;
}
uint64_t copyRange(const Descriptor&, uint64_t, uint64_t, const Descriptor&) {
  return 0;
}
void reserve(const Descriptor&, uint64_t) {}
void startWriteback(const Descriptor&) {}
void startProgram() {}
bool renameExclusively(const std::filesystem::path&, const std::filesystem::path&) {
  errno = ENOSYS;
  return false;
}
std::string foldCase(const std::string& name) {
  return name;
}
void signalWhenParentDies(int) {}
void adoptOrphans() {}
std::vector<int> children() {
  return {};
}
std::string libraryName(std::string_view name) {
  return std::string(name);
}

}  // namespace resize_fix::platform
