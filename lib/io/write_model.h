#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "lib/io/model_file.h"

namespace resize_fix {

struct WriteOptions {
  std::function<void(uint64_t copied, uint64_t total)> onProgress;
  // Protobuf's limit. Past it, the weights move to a data file.
  uint64_t largestModel = INT32_MAX;
};

// Writes the model and its data files, all or nothing; "-" is standard output. Throws Error.
// Afterwards the model's external data locations are those of the output, so write each ModelFile
// only once. Returns the data files that a replaced output used and the new one does not. They are
// not deleted.
std::vector<std::string> writeModel(ModelFile& model, const std::filesystem::path& output,
                                    const WriteOptions& options = {});

// The model's file as it would be written, weights and all. Throws Error.
std::string serializeModel(const ModelFile& model);

}  // namespace resize_fix
