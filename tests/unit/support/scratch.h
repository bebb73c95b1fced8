#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace resize_fix::test {

// A temporary folder.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

std::string contentsOf(const std::filesystem::path& path);

// ONNX text as a serialized model. Without a header of its own, it gets IR version 9 and the opset.
std::string parseModel(std::string_view text, int opset = 19);

}  // namespace resize_fix::test
