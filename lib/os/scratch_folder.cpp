#include "lib/os/scratch_folder.h"

#include <cstdlib>

#include "lib/os/input_file.h"
#include "lib/support/error.h"

namespace resize_fix {

ScratchFolder::ScratchFolder() {
  std::error_code failure;
  const auto parent = std::filesystem::temp_directory_path(failure);
  if (failure) throw Error("cannot use the temporary folder (TMPDIR): {}", failure.message());
  std::string name = std::filesystem::absolute(parent) / "onnx-resize-fix-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make a folder in {}: {}", parent.string(), lastSystemError());
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace resize_fix
