#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "lib/os/interrupt.h"
#include "lib/os/paths.h"
#include "lib/os/platform.h"
#include "lib/os/sink.h"

namespace resize_fix {

// Throws Error if the file is read-only. This check is needed because a rename would replace it.
void refuseReadOnly(const std::filesystem::path& path);

// Puts a model and its data files in place, all or none.
//
// Data files only ever take unused names, and the model, which names them, is renamed last.
// So at every moment the old output is whole or the new one is.
class Transaction {
 public:
  using Writer = std::function<void(Sink&)>;

  explicit Transaction(Sink::OnCopied onCopied) : onCopied_(std::move(onCopied)) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // A new file gets the owner and permissions of the file that it replaces: `standsFor`, or the old
  // model. If there is none, it gets `sourcePermissions` minus the umask, as a copy does.
  void addDataFile(const std::filesystem::path& path, const std::filesystem::path& standsFor,
                   uint32_t sourcePermissions, const Writer& write);
  // `replacesInput` means that the old file cannot be recreated, so even a power failure must not
  // lose both the old and the new file.
  void commitModel(const std::filesystem::path& path, bool replacesInput, const Writer& write,
                   uint32_t sourcePermissions = platform::kUsualPermissions);

 private:
  std::filesystem::path stage(const std::filesystem::path& path,
                              const std::filesystem::path& standsFor, uint32_t sourcePermissions,
                              bool syncs, const Writer& write);
  void createFolders(const std::filesystem::path& folder);

  interrupt::Deferral deferral_;
  Sink::OnCopied onCopied_;
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> stagedData_;
  std::vector<std::filesystem::path> toUndo_;
};

}  // namespace resize_fix
