#include "lib/os/scratch_folder.h"

#include <random>

#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {

std::string freshName() {
  std::random_device random;
  return fmt::format("onnx-resize-fix-{:08x}{:08x}", random(), random());
}

ScratchFolder::ScratchFolder(std::filesystem::path parent) {
  std::error_code failure;
  if (parent.empty()) parent = std::filesystem::temp_directory_path(failure);
  if (failure) throw Error("cannot use the temporary folder (TMPDIR): {}", failure.message());
  path_ = std::filesystem::absolute(parent) / freshName();
  if (!platform::createPrivateFolder(path_))
    throw Error("cannot make a folder in {}: {}", parent.string(), lastSystemError());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace resize_fix
