#include "lib/io/tensors.h"

#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/support/error.h"

namespace resize_fix {
namespace {

using Tensor = onnx::TensorProto;

class Walker {
 public:
  explicit Walker(const TensorVisitor& visit) : visit_(visit) {}

  void graph(onnx::GraphProto& graph) {
    for (Tensor& initializer : *graph.mutable_initializer())
      tensor(initializer, initializer.name());
    for (auto& initializer : *graph.mutable_sparse_initializer()) sparse(initializer, graph.name());
    nodes(*graph.mutable_node());
  }

  void nodes(google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes) {
    for (onnx::NodeProto& node : nodes) {
      for (auto& each : *node.mutable_attribute())
        attribute(each, node.output().empty() ? node.name() : node.output(0));
    }
  }

  void attribute(onnx::AttributeProto& attribute, const std::string& owner) {
    if (attribute.has_t()) tensor(*attribute.mutable_t(), owner);
    if (attribute.has_sparse_tensor()) sparse(*attribute.mutable_sparse_tensor(), owner);
    if (attribute.has_g()) graph(*attribute.mutable_g());
    for (Tensor& each : *attribute.mutable_tensors()) tensor(each, owner);
    for (auto& each : *attribute.mutable_sparse_tensors()) sparse(each, owner);
    for (auto& each : *attribute.mutable_graphs()) graph(each);
  }

 private:
  void tensor(Tensor& tensor, const std::string& owner) {
    visit_(tensor, tensor.name().empty() ? owner : tensor.name());
  }

  void sparse(onnx::SparseTensorProto& sparse, const std::string& owner) {
    if (sparse.has_values()) tensor(*sparse.mutable_values(), owner);
    if (sparse.has_indices()) tensor(*sparse.mutable_indices(), owner);
  }

  const TensorVisitor& visit_;
};

uint64_t bitsOf(int type) {
  switch (type) {
    case Tensor::UINT2:
    case Tensor::INT2:
      return 2;
    case Tensor::UINT4:
    case Tensor::INT4:
    case Tensor::FLOAT4E2M1:
      return 4;
    case Tensor::UINT8:
    case Tensor::INT8:
    case Tensor::BOOL:
    case Tensor::FLOAT8E4M3FN:
    case Tensor::FLOAT8E4M3FNUZ:
    case Tensor::FLOAT8E5M2:
    case Tensor::FLOAT8E5M2FNUZ:
    case Tensor::FLOAT8E8M0:
      return 8;
    case Tensor::UINT16:
    case Tensor::INT16:
    case Tensor::FLOAT16:
    case Tensor::BFLOAT16:
      return 16;
    case Tensor::FLOAT:
    case Tensor::INT32:
    case Tensor::UINT32:
      return 32;
    case Tensor::DOUBLE:
    case Tensor::INT64:
    case Tensor::UINT64:
    case Tensor::COMPLEX64:
      return 64;
    case Tensor::COMPLEX128:
      return 128;
    default:
      return 0;
  }
}

uint64_t elementCount(const Tensor& tensor) {
  if (std::ranges::any_of(tensor.dims(), [](int64_t length) { return length < 0; }))
    throw Error("its shape [{}] has a negative dimension", fmt::join(tensor.dims(), ","));
  uint64_t count = 1;
  for (const int64_t length : tensor.dims()) {
    if (__builtin_mul_overflow(count, length, &count) || count > uint64_t{1} << 56U)
      throw Error("its shape [{}] is impossibly large", fmt::join(tensor.dims(), ","));
  }
  return count;
}

// Varints are not parsed, so their size in bytes gives only bounds on their number.
bool canHold(const Weights::Runs& runs, const Tensor& tensor, uint64_t rawBytes, uint64_t varints) {
  uint64_t bytes = 0;
  for (const Weights::Run& run : runs) {
    if (run.field == Tensor::kRawDataFieldNumber)
      return run.fieldCount == 1 && run.contentBytes == rawBytes;
    bytes += run.contentBytes;
  }
  const uint32_t field = runs.front().field;
  if (field == Tensor::kFloatDataFieldNumber || field == Tensor::kDoubleDataFieldNumber)
    return bytes == rawBytes;
  return tensor.raw_data().empty() && bytes >= varints && bytes <= 10 * varints;
}

uint64_t typedValueCount(const Tensor& tensor) {
  switch (tensor.data_type()) {
    case Tensor::FLOAT:
      return static_cast<uint64_t>(tensor.float_data_size());
    case Tensor::DOUBLE:
      return static_cast<uint64_t>(tensor.double_data_size());
    case Tensor::COMPLEX64:
      return static_cast<uint64_t>(tensor.float_data_size() / 2);
    case Tensor::COMPLEX128:
      return static_cast<uint64_t>(tensor.double_data_size() / 2);
    case Tensor::INT64:
      return static_cast<uint64_t>(tensor.int64_data_size());
    case Tensor::UINT32:
    case Tensor::UINT64:
      return static_cast<uint64_t>(tensor.uint64_data_size());
    default:
      return static_cast<uint64_t>(tensor.int32_data_size());
  }
}

}  // namespace

void forEachTensor(onnx::ModelProto& model, const TensorVisitor& visit) {
  Walker walker(visit);
  if (model.has_graph()) walker.graph(*model.mutable_graph());
  for (auto& training : *model.mutable_training_info()) {
    if (training.has_initialization()) walker.graph(*training.mutable_initialization());
    if (training.has_algorithm()) walker.graph(*training.mutable_algorithm());
  }
  for (auto& function : *model.mutable_functions()) {
    walker.nodes(*function.mutable_node());
    for (auto& attribute : *function.mutable_attribute_proto())
      walker.attribute(attribute, function.name());
  }
}

std::optional<uint64_t> rawSize(const Tensor& tensor) {
  const uint64_t count = elementCount(tensor);
  const uint64_t bits = bitsOf(tensor.data_type());
  if (bits == 0 || tensor.has_segment()) return std::nullopt;
  return (count * bits + 7) / 8;
}

void checkDataSize(const Tensor& tensor, const Weights::Runs* runs) {
  const auto bytes = rawSize(tensor);
  if (!bytes) return;
  // Types under 8 bits are packed into bytes in int32_data too.
  const uint64_t values = std::min(elementCount(tensor), *bytes);
  bool agrees = false;
  if (runs != nullptr) {
    agrees = canHold(*runs, tensor, *bytes, values);
  } else {
    agrees = tensor.raw_data().empty() ? typedValueCount(tensor) == values
                                       : tensor.raw_data().size() == *bytes;
  }
  if (!agrees)
    throw Error("its data disagrees with its shape [{}], which needs {} bytes",
                fmt::join(tensor.dims(), ","), *bytes);
}

}  // namespace resize_fix
