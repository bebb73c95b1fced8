#pragma once

#include <filesystem>
#include <string>

#include "lib/os/interrupt.h"

namespace resize_fix {

// For a temporary file or folder. Nobody can foretell it.
std::string freshName();

// A new, private folder by default among the temporary files. A signal waits until it has been
// removed.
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
