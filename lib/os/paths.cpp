#include "lib/os/paths.h"

#include "lib/os/platform.h"

namespace resize_fix {

namespace fs = std::filesystem;

fs::path folderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

fs::path realPathOf(const fs::path& path) {
  if (auto real = platform::realPath(path)) return *real;
  const fs::path missing = folderOf(path) == path ? path : realEntryOf(path).lexically_normal();
  return missing.has_filename() ? missing : missing.parent_path();
}

fs::path realEntryOf(const fs::path& path) {
  return realPathOf(folderOf(path)) / path.filename();
}

}  // namespace resize_fix
