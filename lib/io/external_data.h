#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lib/os/input_file.h"

namespace onnx {
class TensorProto;
}

namespace resize_fix {

// Where a tensor's data lies outside the model.
struct ExternalRange {
  std::string location;
  uint64_t offset = 0;
  std::optional<uint64_t> length;
};

// Nothing if the tensor is inside the model. Throws if the entries are malformed.
std::optional<ExternalRange> externalRange(const onnx::TensorProto& tensor);
void setExternalLocation(onnx::TensorProto& tensor, const std::string& location);
void setExternalRange(onnx::TensorProto& tensor, const std::string& location, uint64_t offset,
                      uint64_t length);

// The files that a model may name as external data. The model's locations are untrusted: one that
// led outside the folder would copy a private file into the output.
class DataFolder {
 public:
  // For a model that is, or will be, a plain file in `folder`.
  static DataFolder at(const std::filesystem::path& folder);
  // Also allows the folder that the model itself links into, as in a Hugging Face cache.
  static DataFolder ofModel(const std::filesystem::path& model);

  [[nodiscard]] InputFile open(const std::string& location) const;
  [[nodiscard]] bool contains(const std::filesystem::path& resolved) const;
  [[nodiscard]] const std::filesystem::path& path() const { return roots_.front(); }

 private:
  std::vector<std::filesystem::path> roots_;
};

}  // namespace resize_fix
