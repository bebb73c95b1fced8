#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lib/io/weights.h"

namespace onnx {
class ModelProto;
}

namespace resize_fix {

// Visits every tensor, also in subgraphs, functions, attributes and sparse tensors. `name` is the
// tensor's own name, or else the name of the value that it defines.
using TensorVisitor = std::function<void(onnx::TensorProto& tensor, const std::string& name)>;
void forEachTensor(onnx::ModelProto& model, const TensorVisitor& visit);

// The size of the tensor's raw data; nothing for strings and types that we do not know.
std::optional<uint64_t> rawSize(const onnx::TensorProto& tensor);

// Throws if the data inside the model disagrees with the shape. `runs` may be null.
void checkDataSize(const onnx::TensorProto& tensor, const Weights::Runs* runs);

}  // namespace resize_fix
