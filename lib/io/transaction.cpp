#include "lib/io/transaction.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <ranges>
#include <set>

#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const fs::path& path) {
  throw Error("cannot write {}: {}", path.string(), lastSystemError());
}

// Best effort: some file systems cannot sync a folder.
void syncFolder(const fs::path& folder) {
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened) fsync(opened.number());
}

}  // namespace

fs::path folderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

Transaction::~Transaction() {
  for (const fs::path& path : std::views::reverse(toUndo_)) std::remove(path.c_str());
}

void Transaction::addDataFile(const fs::path& path, const fs::path& permissionsOf,
                              const Writer& write) {
  createFolders(folderOf(path));
  stagedData_.emplace_back(stage(path, permissionsOf, true, write), path);
}

void Transaction::commitModel(const fs::path& path, bool replacesInput, const Writer& write) {
  const fs::path staged = stage(path, path, replacesInput || !stagedData_.empty(), write);
  std::set<fs::path> dataFolders;
  for (const auto& [temporary, destination] : stagedData_) {
    if (!platform::renameToNewName(temporary, destination)) failToWrite(destination);
    toUndo_.push_back(destination);
    dataFolders.insert(folderOf(destination));
  }
  for (const fs::path& folder : dataFolders) syncFolder(folder);
  interrupt::throwIfPending();
  if (std::rename(staged.c_str(), path.c_str()) != 0) failToWrite(path);
  toUndo_.clear();
  // The user may now delete the old data files, so the old model must not return after a power cut.
  if (!stagedData_.empty()) syncFolder(folderOf(path));
}

fs::path Transaction::stage(const fs::path& path, const fs::path& permissionsOf, bool syncs,
                            const Writer& write) {
  struct stat old{};
  const bool replaces = stat(permissionsOf.c_str(), &old) == 0;

  static std::atomic<unsigned> serial{0};
  fs::path temporary;
  Descriptor file;
  while (!file) {
    temporary = folderOf(path) / fmt::format(".onnx-resize-fix-{}-{}.tmp", getpid(), serial++);
    file = Descriptor(
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666));
    if (!file && errno != EEXIST) failToWrite(path);
  }
  toUndo_.push_back(temporary);

  Sink sink(file.number(), path.string(), onCopied_);
  write(sink);
  sink.flush();
  if (replaces) {
    // Only a privileged user may give a file away; for others it stays their own.
    if (fchown(file.number(), old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(file.number(), static_cast<uid_t>(-1), old.st_gid);
    if (fchmod(file.number(), old.st_mode & 07777U) != 0 && errno != EPERM && errno != ENOTSUP)
      failToWrite(path);
  }
  if (syncs && fsync(file.number()) != 0 && errno != EINVAL) failToWrite(path);
  // A network file system may report a full disk only on closing.
  if (close(dup(file.number())) != 0) failToWrite(path);
  return temporary;
}

void Transaction::createFolders(const fs::path& folder) {
  if (access(folder.c_str(), F_OK) == 0) return;
  if (folder.has_parent_path()) createFolders(folder.parent_path());
  if (mkdir(folder.c_str(), 0777) != 0) failToWrite(folder);
  toUndo_.push_back(folder);
}

}  // namespace resize_fix
