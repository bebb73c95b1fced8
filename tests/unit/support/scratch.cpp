#include "tests/unit/support/scratch.h"

#include <onnx/defs/parser.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace resize_fix::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "resize-fix-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
  return folder_ / name;
}

std::string contentsOf(const std::filesystem::path& path) {
  std::stringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string parseModel(std::string_view text, int opset) {
  std::string whole(text);
  if (whole[whole.find_first_not_of(" \n")] != '<')
    whole = R"(<ir_version: 9, opset_import: ["": )" + std::to_string(opset) +
            R"(, "com.microsoft": 1, "local": 1]>)" + whole;
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser(whole.c_str()).Parse(model);
  if (!status.IsOK()) throw std::runtime_error(status.ErrorMessage());
  return model.SerializeAsString();
}

}  // namespace resize_fix::test
