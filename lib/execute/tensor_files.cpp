#include "lib/execute/tensor_files.h"

#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <map>
#include <regex>
#include <utility>

#include "lib/io/tensors.h"
#include "lib/os/input_file.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr std::string_view kNumpyMagic = "\x93NUMPY";

using enum ElementType;
const std::map<std::string, ElementType> kTypes = {
    {"f2", Float16}, {"f4", Float}, {"f8", Double}, {"i1", Int8},   {"i2", Int16},  {"i4", Int32},
    {"i8", Int64},   {"u1", UInt8}, {"u2", UInt16}, {"u4", UInt32}, {"u8", UInt64}, {"b1", Bool}};

auto entryOf(ElementType type) {
  return std::ranges::find_if(kTypes, [&](const auto& entry) { return entry.second == type; });
}

// Converts from column-major (Fortran) order, in which the first index changes fastest.
Numbers inRowOrder(const Constant& tensor) {
  Numbers values(tensor.values.size());
  for (size_t stored = 0; stored < values.size(); ++stored) {
    size_t place = 0;
    for (size_t rest = stored; const int64_t each : tensor.shape) {
      const auto length = static_cast<size_t>(each);
      place = place * length + rest % length;
      rest /= length;
    }
    values[place] = tensor.values[stored];
  }
  return values;
}

constexpr std::string_view kZipEntry = "PK\3\4";

// An .npz file is a ZIP archive of .npy files, each after a header of its own.
std::vector<NamedTensor> fromArchive(std::string_view bytes) {
  const auto take = [&](size_t length) {
    if (length > bytes.size()) throw Error("it is cut short");
    return std::exchange(bytes, bytes.substr(length)).substr(0, length);
  };
  const auto numberAt = [](std::string_view field, size_t start, size_t width) {
    uint64_t number = 0;
    for (size_t i = std::min(start + width, field.size()); i > start; --i)
      number = number << 8U | static_cast<unsigned char>(field[i - 1]);
    return static_cast<size_t>(number);
  };
  std::vector<NamedTensor> tensors;
  while (bytes.starts_with(kZipEntry)) {
    const std::string_view header = take(30);
    if (numberAt(header, 8, 2) != 0)
      throw Error("it is compressed; write it with numpy.savez in place of savez_compressed");
    const std::string name(take(numberAt(header, 26, 2)));
    const std::string_view zip64 = take(numberAt(header, 28, 2));
    const size_t size = numberAt(header, 22, 4);
    tensors.push_back(
        {name.substr(0, name.rfind(".npy")),
         fromNumpy(std::string(take(size == UINT32_MAX ? numberAt(zip64, 4, 8) : size)))});
  }
  return tensors;
}

}  // namespace

Constant fromNumpy(const std::string& bytes) {
  if (!bytes.starts_with(kNumpyMagic)) throw Error("it is no .npy file");
  static const std::regex kType(R"('descr' *: *'([<>|=])(\w+)')");
  static const std::regex kOrder(R"('fortran_order' *: *(True|False))");
  static const std::regex kShape(R"('shape' *: *\(([\dL, ]*)\))");
  static const std::regex kNumber(R"(\d{1,18})");

  // After the magic and the version, the header's length: in 2 bytes, and from version 2 in 4.
  const size_t version = kNumpyMagic.size();
  const size_t start = version + (bytes.size() > version && bytes[version] == 1 ? 4 : 6);
  size_t length = 0;
  for (size_t i = std::min(start, bytes.size()); i > version + 2; --i)
    length = length << 8U | static_cast<unsigned char>(bytes[i - 1]);
  if (start + length > bytes.size()) throw Error("it is cut short");
  // Only padding follows the first 2000 bytes, and more text would overflow std::regex's stack.
  std::string header = bytes.substr(start, std::min<size_t>(length, 2000));
  std::ranges::replace(header, '"', '\'');
  std::smatch fields;
  std::smatch order;
  std::smatch shape;
  if (!std::regex_search(header, fields, kType) || !kTypes.contains(fields[2]) ||
      !std::regex_search(header, order, kOrder) || !std::regex_search(header, shape, kShape))
    throw Error("it is no plain array of numbers");

  onnx::TensorProto proto;
  proto.set_data_type(static_cast<int32_t>(kTypes.at(fields[2])));
  for (std::sregex_iterator axis(shape[1].first, shape[1].second, kNumber), last; axis != last;
       ++axis)
    proto.add_dims(std::stoll(axis->str()));
  proto.set_raw_data(bytes.substr(start + length));
  checkDataSize(proto, nullptr);
  std::string& data = *proto.mutable_raw_data();
  const auto width = static_cast<ptrdiff_t>(fields.str(2)[1] - '0');
  for (auto element = data.begin(); fields[1] == ">" && element != data.end(); element += width)
    std::reverse(element, element + width);

  Constant tensor = decode(proto);
  if (order[1] == "True") tensor.values = inRowOrder(tensor);
  return tensor;
}

bool existsInNumpy(ElementType type) {
  return entryOf(type) != kTypes.end();
}

std::string toNumpy(const Constant& tensor) {
  if (!existsInNumpy(tensor.type)) throw Error("NumPy has no {}", nameOf(tensor.type));
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   entryOf(tensor.type)->first, fmt::join(tensor.shape, ", "),
                                   tensor.shape.size() == 1 ? "," : "");
  // Pad the header so that, with the 10 bytes before it and a newline, its size is a multiple of
  // 64.
  header.append(63 - (header.size() + 10) % 64, ' ') += '\n';
  onnx::TensorProto proto;
  encode(tensor, proto);
  return std::string(kNumpyMagic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header + proto.raw_data();
}

NamedTensor readTensorFile(const std::filesystem::path& path) {
  std::vector<NamedTensor> tensors = readTensorsFile(path);
  if (tensors.size() != 1)
    throw Error("{}: it holds {} arrays, where one is needed", path.string(), tensors.size());
  return std::move(tensors[0]);
}

std::vector<NamedTensor> readTensorsFile(const std::filesystem::path& path) {
  try {
    const InputFile file = InputFile::open(path);
    const std::string bytes = file.read(0, file.size());
    if (bytes.starts_with(kNumpyMagic)) return {{"", fromNumpy(bytes)}};
    if (bytes.starts_with(kZipEntry)) return fromArchive(bytes);
    onnx::TensorProto proto;
    if (!proto.ParseFromString(bytes) || !isDecodable(static_cast<ElementType>(proto.data_type())))
      throw Error("it is no .npy or .npz file, and no .pb file with a tensor of numbers");
    checkDataSize(proto, nullptr);
    return {{proto.name(), decode(proto)}};
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace resize_fix
