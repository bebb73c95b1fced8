#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "lib/io/external_data.h"
#include "lib/io/weights.h"
#include "lib/os/input_file.h"

namespace google::protobuf {
class Arena;
}
namespace onnx {
class ModelProto;
}

namespace resize_fix {

// A model's structure in memory, with its weights left in their files.
class ModelFile {
 public:
  // The Python package keeps a model's large weights in its own memory, and gives them the external
  // location "withheld by onnx_resize_fix". It passes the whole model if any of them turns out to
  // be needed.
  enum class Data : uint8_t { Needed, MayBeWithheld, MayBeAbsent };
  // Reads and checks the structure; "-" is standard input. Throws Error.
  explicit ModelFile(const std::filesystem::path& path, Data data = Data::Needed);
  // A model that exists only in memory. It can be read, but never written.
  explicit ModelFile(const onnx::ModelProto& proto);
  // Copies the structure, and shares the weights.
  ModelFile(const ModelFile& other);
  ModelFile& operator=(const ModelFile&) = delete;
  ~ModelFile();

  [[nodiscard]] const onnx::ModelProto& proto() const { return *proto_; }
  [[nodiscard]] onnx::ModelProto& proto() { return *proto_; }

  [[nodiscard]] bool hasInput(std::string_view name) const;

  // A copy of a small tensor that holds its own data, wherever that was stored.
  [[nodiscard]] onnx::TensorProto withData(const onnx::TensorProto& tensor) const;

  // Unless this is called, the model is written as a copy of its file.
  void markChanged() { changed_ = true; }
  [[nodiscard]] bool changed() const { return changed_; }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const InputFile& file() const { return *file_; }
  // Afterwards no weights can be read, not even through a copy of this object.
  void closeFile() { file_->close(); }
  [[nodiscard]] const Weights& weights() const { return weights_; }
  // The size of each data file, by the location that names it.
  [[nodiscard]] const std::map<std::string, uint64_t>& dataFiles() const { return dataFiles_; }
  // The locations that name no file. Such a model can be checked, but not written or run.
  [[nodiscard]] const std::set<std::string>& absentFiles() const { return absentFiles_; }
  [[nodiscard]] bool isAbsent(const onnx::TensorProto& tensor) const;
  // Whether withData has failed because a tensor's data was withheld, in this object or in a copy.
  [[nodiscard]] bool neededWithheldData() const { return *neededWithheldData_; }
  [[nodiscard]] InputFile openDataFile(const std::string& location) const;

 private:
  void parse();
  void checkTensor(const onnx::TensorProto& tensor, Data data);

  std::filesystem::path path_;
  std::shared_ptr<InputFile> file_;
  Weights weights_;
  std::unique_ptr<google::protobuf::Arena> arena_;
  onnx::ModelProto* proto_;
  std::map<std::string, uint64_t> dataFiles_;
  std::set<std::string> absentFiles_;
  std::shared_ptr<std::atomic<bool>> neededWithheldData_ = std::make_shared<std::atomic<bool>>();
  bool changed_ = false;
};

// Whether the name ends in .onnx, in any letter case.
bool isNamedAsModel(const std::filesystem::path& path);
// Whether this is a "._NAME" metadata file, which macOS puts beside NAME on other file systems and
// in archives. Returns false for a real model with such a name.
bool isMacSideFile(const std::filesystem::path& path);

}  // namespace resize_fix
