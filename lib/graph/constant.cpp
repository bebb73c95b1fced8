#include "lib/graph/constant.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace resize_fix {
namespace {

static_assert(std::endian::native == std::endian::little, "raw_data is little-endian");

// Calls `use` with a zero of the C++ type that stores one element.
template <typename Use>
void withStorage(ElementType type, const Use& use) {
  using enum ElementType;
  switch (type) {
    case Float:
      return use(float{});
    case Double:
      return use(double{});
    case Int8:
      return use(int8_t{});
    case Int16:
      return use(int16_t{});
    case Int32:
      return use(int32_t{});
    case Int64:
      return use(int64_t{});
    case UInt32:
      return use(uint32_t{});
    case UInt64:
      return use(uint64_t{});
    case UInt16:
    case Float16:
    case BFloat16:
      return use(uint16_t{});
    default:
      return use(uint8_t{});
  }
}

Numbers storedNumbers(const onnx::TensorProto& tensor, ElementType type) {
  Numbers numbers;
  const auto take = [&](const auto& values) {
    for (const auto value : values) numbers.push_back(static_cast<double>(value));
  };
  if (const std::string& raw = tensor.raw_data(); !raw.empty()) {
    withStorage(type, [&](auto element) {
      std::vector<decltype(element)> elements(raw.size() / sizeof element);
      std::memcpy(elements.data(), raw.data(), elements.size() * sizeof element);
      take(elements);
    });
  } else if (type == ElementType::Float) {
    take(tensor.float_data());
  } else if (type == ElementType::Double) {
    take(tensor.double_data());
  } else if (type == ElementType::Int64) {
    take(tensor.int64_data());
  } else if (type == ElementType::UInt32 || type == ElementType::UInt64) {
    take(tensor.uint64_data());
  } else {
    take(tensor.int32_data());
  }
  return numbers;
}

}  // namespace

Constant Constant::list(ElementType type, Numbers values) {
  Integers shape{std::ssize(values)};
  return {type, std::move(shape), std::move(values)};
}

Constant Constant::integers(const Integers& values) {
  return list(ElementType::Int64, Numbers(values.begin(), values.end()));
}

size_t elementsOf(const Integers& shape) {
  size_t count = 1;
  for (const int64_t length : shape) count *= static_cast<size_t>(length);
  return count;
}

int64_t toInteger(double value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63) return INT64_MAX;
  return value <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(value);
}

bool isDecodable(ElementType type) {
  return isFloating(type) || isInteger(type) || type == ElementType::Bool;
}

Constant decode(const onnx::TensorProto& tensor) {
  const auto type = static_cast<ElementType>(tensor.data_type());
  Constant constant{
      type, {tensor.dims().begin(), tensor.dims().end()}, storedNumbers(tensor, type)};
  for (double& value : constant.values) {
    const auto bits = static_cast<uint16_t>(toInteger(value));
    if (type == ElementType::Float16) value = fromFloat16Bits(bits);
    if (type == ElementType::BFloat16) value = std::bit_cast<float>(uint32_t{bits} << 16U);
  }
  return constant;
}

void encode(const Constant& constant, onnx::TensorProto& tensor) {
  tensor.set_data_type(static_cast<int32_t>(constant.type));
  tensor.mutable_dims()->Assign(constant.shape.begin(), constant.shape.end());
  std::string& raw = *tensor.mutable_raw_data();
  withStorage(constant.type, [&](auto element) {
    using Element = decltype(element);
    for (const double value : constant.values) {
      const double rounded = roundedTo(constant.type, value);
      if constexpr (std::is_floating_point_v<Element>) {
        element = static_cast<Element>(rounded);
      } else if (constant.type == ElementType::Float16) {
        element = static_cast<Element>(toFloat16Bits(value));
      } else if (constant.type == ElementType::BFloat16) {
        element = static_cast<Element>(std::bit_cast<uint32_t>(static_cast<float>(rounded)) >> 16U);
      } else {
        element = static_cast<Element>(toInteger(rounded));
      }
      raw.append(reinterpret_cast<const char*>(&element), sizeof element);
    }
  });
}

}  // namespace resize_fix
