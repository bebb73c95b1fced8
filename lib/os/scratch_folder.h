#pragma once

#include <filesystem>
#include <string>

#include "lib/os/interrupt.h"

namespace resize_fix {

// An unpredictable name for a temporary file or folder.
std::string freshName();

// A new private folder, by default in the system's temporary folder. Signals are deferred until the
// folder has been removed.
class ScratchFolder {
 public:
  // Throws Error.
  explicit ScratchFolder(std::filesystem::path parent = {});
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  interrupt::Deferral deferral_;
  std::filesystem::path path_;
};

}  // namespace resize_fix
