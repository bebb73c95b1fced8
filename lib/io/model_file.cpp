#include "lib/io/model_file.h"

#include <google/protobuf/io/coded_stream.h>
#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/io/foreign_files.h"
#include "lib/io/tensors.h"
#include "lib/io/transaction.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

constexpr std::string_view kWithheld = "withheld by onnx_resize_fix";

}  // namespace

ModelFile::ModelFile(const std::filesystem::path& path, Data data)
    : path_(path),
      file_(std::make_shared<InputFile>(InputFile::open(path))),
      arena_(std::make_unique<google::protobuf::Arena>()),
      proto_(google::protobuf::Arena::Create<onnx::ModelProto>(arena_.get())) {
  if (file_->size() == 0) throw Error("the file is empty");
  try {
    parse();
  } catch (const Error&) {
    if (const auto description = describeForeignFile(*file_))
      throw Error("this is not an ONNX model but {}", *description);
    throw;
  }
  forEachTensor(*proto_, [&](const onnx::TensorProto& tensor, const std::string& name) {
    try {
      checkTensor(tensor, data);
    } catch (const Error& error) {
      throw Error("tensor '{}': {}", name, error.what());
    }
  });
}

ModelFile::ModelFile(const onnx::ModelProto& proto)
    : arena_(std::make_unique<google::protobuf::Arena>()),
      proto_(google::protobuf::Arena::Create<onnx::ModelProto>(arena_.get(), proto)) {}

ModelFile::ModelFile(const ModelFile& other)
    : path_(other.path_),
      file_(other.file_),
      weights_(other.weights_),
      arena_(std::make_unique<google::protobuf::Arena>()),
      proto_(google::protobuf::Arena::Create<onnx::ModelProto>(arena_.get(), *other.proto_)),
      dataFiles_(other.dataFiles_),
      absentFiles_(other.absentFiles_),
      neededWithheldData_(other.neededWithheldData_),
      changed_(other.changed_) {}

ModelFile::~ModelFile() = default;

void ModelFile::parse() {
  const std::string structure = weights_.strip(*file_);
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(structure.data()),
                                                static_cast<int>(structure.size()));
  // Protobuf's limit is set above our own, because ours gives the clearer message.
  stream.SetRecursionLimit(8 * limits::kNesting);
  if (!proto_->ParseFromCodedStream(&stream))
    throw Error("the file is damaged: it does not parse as an ONNX model");
  if (!proto_->has_graph())
    throw Error("the file holds no graph: it is cut short, or not an ONNX model");
  // The opset list comes after the graph, so a file that is truncated between the two still parses.
  if (proto_->opset_import().empty())
    throw Error("the file names no opset: it is cut short, or older than IR version 3");
}

void ModelFile::checkTensor(const onnx::TensorProto& tensor, Data data) {
  const auto range = externalRange(tensor);
  if (!range) {
    checkDataSize(tensor, weights_.runsOf(tensor));
    return;
  }
  if (data == Data::MayBeWithheld && range->location == kWithheld) return;
  std::error_code ignored;
  if (data == Data::MayBeAbsent && !file_->wasPiped() && !dataFiles_.contains(range->location) &&
      std::filesystem::status(folderOf(path_) / range->location, ignored).type() ==
          std::filesystem::file_type::not_found) {
    absentFiles_.insert(range->location);
    return;
  }
  if (!dataFiles_.contains(range->location))
    dataFiles_.emplace(range->location, openDataFile(range->location).size());
  const uint64_t available = dataFiles_.at(range->location);
  const auto needed = rawSize(tensor);
  // ONNX Runtime reads a length of 0 as "not given".
  const uint64_t length = range->length.value_or(0) != 0 ? *range->length : needed.value_or(0);
  if (range->offset > available || length > available - range->offset) {
    throw Error("{} bytes at offset {} run past the end of the data file '{}', which has {}",
                length, range->offset, range->location, available);
  }
  if (needed && length != *needed)
    throw Error("its external data has {} bytes, but its shape needs {}", length, *needed);
}

bool ModelFile::hasInput(std::string_view name) const {
  return std::ranges::count(proto_->graph().input(), name, &onnx::ValueInfoProto::name) > 0;
}

bool ModelFile::isAbsent(const onnx::TensorProto& tensor) const {
  const auto range = absentFiles_.empty() ? std::nullopt : externalRange(tensor);
  return range && absentFiles_.contains(range->location);
}

InputFile ModelFile::openDataFile(const std::string& location) const {
  if (file_->wasPiped())
    throw Error("a piped model has no folder in which to find the data file '{}'; pass its path",
                location);
  return DataFolder::ofModel(path_).open(location);
}

onnx::TensorProto ModelFile::withData(const onnx::TensorProto& tensor) const {
  onnx::TensorProto whole = tensor;
  Weights::dropTicket(whole);
  if (const auto range = externalRange(tensor)) {
    if (range->location == kWithheld) *neededWithheldData_ = true;
    whole.set_raw_data(
        openDataFile(range->location).read(range->offset, rawSize(tensor).value_or(0)));
    whole.clear_external_data();
    whole.clear_data_location();
  } else if (const Weights::Runs* runs = weights_.runsOf(tensor)) {
    for (const Weights::Run& run : *runs) {
      if (!whole.MergeFromString(file_->read(run.begin, run.end - run.begin)))
        throw Error("tensor '{}': its data is damaged", tensor.name());
    }
  }
  checkDataSize(whole, nullptr);
  return whole;
}

bool isNamedAsModel(const std::filesystem::path& path) {
  return lowercase(path.extension().string()) == ".onnx";
}

bool isMacSideFile(const std::filesystem::path& path) {
  if (!path.filename().string().starts_with("._")) return false;
  try {
    const InputFile file = InputFile::open(path);
    return file.size() == 0 || describeForeignFile(file).has_value();
  } catch (const Error&) {
    // The file cannot be read, so only its name can decide.
    return true;
  }
}

}  // namespace resize_fix
