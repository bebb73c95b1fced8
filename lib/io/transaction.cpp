#include "lib/io/transaction.h"

#include <ranges>
#include <set>

#include "lib/os/platform.h"
#include "lib/os/scratch_folder.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const fs::path& path) {
  throw Error("cannot write {}: {}", path.string(), lastSystemError());
}

// How much is copied between calls to start writing it out.
constexpr uint64_t kWritebackStep = uint64_t{16} << 20;

}  // namespace

void refuseReadOnly(const fs::path& path) {
  if (platform::isReadOnly(path))
    throw Error("cannot write {}: it is read-only; make it writable, or choose another output",
                path.string());
}

Transaction::~Transaction() {
  std::error_code ignored;
  for (const fs::path& path : std::views::reverse(toUndo_)) fs::remove(path, ignored);
}

void Transaction::addDataFile(const fs::path& path, const fs::path& standsFor,
                              uint32_t sourcePermissions, const Writer& write) {
  createFolders(folderOf(path));
  stagedData_.emplace_back(stage(path, standsFor, sourcePermissions, true, write), path);
}

void Transaction::commitModel(const fs::path& path, bool replacesInput, const Writer& write,
                              uint32_t sourcePermissions) {
  refuseReadOnly(path);
  const fs::path staged =
      stage(path, path, sourcePermissions, replacesInput || !stagedData_.empty(), write);
  std::set<fs::path> dataFolders;
  for (const auto& [temporary, destination] : stagedData_) {
    if (!platform::renameToNewName(temporary, destination)) failToWrite(destination);
    toUndo_.push_back(destination);
    dataFolders.insert(folderOf(destination));
  }
  for (const fs::path& folder : dataFolders) platform::syncFolder(folder);
  interrupt::throwIfPending();
  if (!platform::replace(staged, path)) failToWrite(path);
  toUndo_.clear();
  // The user may now delete the old data files, so the old model must not return after a power cut.
  if (!stagedData_.empty()) platform::syncFolder(folderOf(path));
}

fs::path Transaction::stage(const fs::path& path, const fs::path& standsFor,
                            uint32_t sourcePermissions, bool syncs, const Writer& write) {
  fs::path temporary = folderOf(path) / fmt::format(".{}.tmp", freshName());
  // The owner always gets write permission. Otherwise a read-only input would give a read-only
  // output, which the next run would refuse to replace.
  const Descriptor file = platform::create(temporary, standsFor, sourcePermissions | 0600U);
  if (!file) failToWrite(path);
  toUndo_.push_back(temporary);

  uint64_t unsent = 0;
  Sink sink(file, path.string(), [&](uint64_t copied) {
    if (onCopied_) onCopied_(copied);
    unsent += copied;
    // Only worth its time if a sync will wait for the disk.
    if (!syncs || unsent < kWritebackStep) return;
    platform::startWriteback(file);
    unsent = 0;
  });
  write(sink);
  sink.flush();
  if (!platform::finishWriting(file, standsFor, syncs)) failToWrite(path);
  return temporary;
}

void Transaction::createFolders(const fs::path& folder) {
  if (platform::statusOf(folder)) return;
  if (folder.has_parent_path()) createFolders(folder.parent_path());
  fs::create_directory(folder);
  toUndo_.push_back(folder);
}

}  // namespace resize_fix
