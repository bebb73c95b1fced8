#include "lib/io/write_model.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/io/data_placement.h"
#include "lib/io/tensors.h"
#include "lib/io/transaction.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;
using Pieces = std::vector<Weights::Piece>;

Pieces piecesOf(const ModelFile& model) {
  if (!model.changed()) return {{.bytes = {}, .begin = 0, .end = model.file().size()}};
  if (model.proto().ByteSizeLong() > INT32_MAX)
    throw Error("even without its weights the result is larger than the 2 GiB that ONNX allows");
  return model.weights().restore(model.proto().SerializeAsString());
}

uint64_t lengthOf(const Pieces& pieces) {
  uint64_t length = 0;
  for (const auto& piece : pieces) length += piece.bytes.size() + (piece.end - piece.begin);
  return length;
}

Transaction::Writer writerOf(const ModelFile& model, const Pieces& pieces) {
  return [&](Sink& sink) {
    sink.expect(lengthOf(pieces));
    for (const auto& piece : pieces) {
      sink.write(piece.bytes);
      sink.copy(model.file(), piece.begin, piece.end - piece.begin);
    }
  };
}

// Points the large tensors at `location`, and returns what that file must hold.
Pieces moveWeightsOut(ModelFile& model, const std::string& location) {
  using Tensor = onnx::TensorProto;
  Pieces pieces;
  uint64_t offset = 0;
  forEachTensor(model.proto(), [&](Tensor& tensor, const std::string&) {
    const Weights::Runs* runs = model.weights().runsOf(tensor);
    if (runs == nullptr || runs->size() != 1 || externalRange(tensor)) return;
    const Weights::Run& run = runs->front();
    // Packed floats and doubles have the same layout as raw data. Varints do not, so they stay in
    // the model.
    const bool raw = run.field == Tensor::kRawDataFieldNumber ||
                     run.field == Tensor::kFloatDataFieldNumber ||
                     run.field == Tensor::kDoubleDataFieldNumber;
    if (!raw || run.fieldCount != 1) return;
    // Runtimes memory-map external data, which needs page-aligned offsets.
    const uint64_t padding = -offset % 4096;
    pieces.push_back({std::string(padding, '\0'), run.end - run.contentBytes, run.end});
    setExternalRange(tensor, location, offset + padding, run.contentBytes);
    offset += padding + run.contentBytes;
    Weights::dropTicket(tensor);
  });
  model.markChanged();
  return pieces;
}

void writeStream(const ModelFile& model, const fs::path& output, const WriteOptions& options) {
  const Pieces pieces = piecesOf(model);
  const bool standard = output == "-";
  const std::string name = standard ? "standard output" : output.string();
  if (!model.dataFiles().empty() || lengthOf(pieces) > options.largestModel)
    throw Error("the result needs external data, which cannot go to {}; name a file", name);
  const Descriptor stream =
      standard ? platform::duplicate(stdout) : platform::open(output, platform::Access::Write);
  if (!stream) throw Error("cannot write {}: {}", name, lastSystemError());
  Sink sink(stream, name);
  writerOf(model, pieces)(sink);
  sink.flush();
}

// Returns the data files to copy, each with its new location.
std::map<std::string, std::string> placeDataFiles(ModelFile& model, DataPlacement& placement) {
  std::map<std::string, std::string> copies;
  std::map<std::string, std::string> renamed;
  for (const auto& [location, size] : model.dataFiles()) {
    const auto place = placement.placeCopy(location, model.openDataFile(location));
    if (!place.alreadyThere) copies.emplace(location, place.location);
    if (place.location != location) renamed.emplace(location, place.location);
  }
  if (renamed.empty()) return copies;
  forEachTensor(model.proto(), [&](onnx::TensorProto& tensor, const std::string&) {
    const auto range = externalRange(tensor);
    if (range && renamed.contains(range->location))
      setExternalLocation(tensor, renamed.at(range->location));
  });
  model.markChanged();
  return copies;
}

std::vector<std::string> writeFiles(ModelFile& model, const fs::path& output,
                                    const WriteOptions& options) {
  if (!fs::is_directory(folderOf(output)))
    throw Error("cannot write {}: its folder does not exist", output.string());
  const auto isOutput =
      [&, real = platform::foldCase(realPathOf(output).string())](const fs::path& data) {
        return platform::foldCase(data.string()) == real;
      };
  if (std::ranges::any_of(dataPathsOf(model), isOutput))
    throw Error("cannot write {}: the input keeps its weights in that file", output.string());

  // Checked here too, so that no data file is copied in vain.
  refuseReadOnly(output);

  DataPlacement placement(output);
  const auto copies = placeDataFiles(model, placement);
  Pieces pieces = piecesOf(model);
  Pieces movedWeights;
  std::string movedTo;
  if (lengthOf(pieces) > options.largestModel) {
    movedTo = placement.placeNew();
    movedWeights = moveWeightsOut(model, movedTo);
    pieces = piecesOf(model);
    if (lengthOf(pieces) > options.largestModel)
      throw Error("the result is larger than the 2 GiB that ONNX allows");
  }

  uint64_t total = lengthOf(pieces) + lengthOf(movedWeights);
  for (const auto& [from, to] : copies) total += model.dataFiles().at(from);
  uint64_t copied = 0;
  Transaction transaction([&](uint64_t bytes) {
    if (options.onProgress) options.onProgress(copied += bytes, total);
  });
  for (const auto& [from, to] : copies) {
    const InputFile data = model.openDataFile(from);
    transaction.addDataFile(placement.pathOf(to), placement.replacedDataFile(), data.permissions(),
                            [&, length = model.dataFiles().at(from)](Sink& sink) {
                              sink.expect(length);
                              sink.copy(data, 0, length);
                            });
  }
  const uint32_t permissions = model.file().permissions();
  if (!movedTo.empty())
    transaction.addDataFile(placement.pathOf(movedTo), output, permissions,
                            writerOf(model, movedWeights));
  std::error_code absent;
  const bool isInPlace = fs::equivalent(model.path(), output, absent);
  const auto write = [&](Sink& sink) {
    writerOf(model, pieces)(sink);
    // Windows cannot replace a file that is open.
    if (isInPlace) model.closeFile();
  };
  transaction.commitModel(output, isInPlace || model.file().wasPiped(), write, permissions);
  return placement.unusedDataFiles();
}

}  // namespace

std::string serializeModel(const ModelFile& model) {
  const Pieces pieces = piecesOf(model);
  std::string bytes;
  bytes.reserve(lengthOf(pieces));
  for (const auto& piece : pieces) {
    bytes += piece.bytes;
    bytes += model.file().read(piece.begin, piece.end - piece.begin);
  }
  return bytes;
}

std::vector<std::string> writeModel(ModelFile& model, const fs::path& output,
                                    const WriteOptions& options) {
  try {
    using Kind = platform::FileStatus::Kind;
    const auto status = platform::statusOf(output);
    const Kind kind = output == "-" ? Kind::Stream : status ? status->kind : Kind::Regular;
    if (kind == Kind::Folder) throw Error("cannot write {}: it is a folder", output.string());
    // A pipe or device, such as /dev/null, must not be renamed over.
    if (kind == Kind::Regular) return writeFiles(model, output, options);
    writeStream(model, output, options);
    return {};
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot write {}: {}", output.string(), error.code().message());
  }
}

}  // namespace resize_fix
