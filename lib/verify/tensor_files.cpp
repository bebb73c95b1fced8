#include "lib/verify/tensor_files.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <map>
#include <regex>

#include "lib/io/tensors.h"
#include "lib/os/input_file.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr std::string_view kNumpyMagic = "\x93NUMPY";

// From an order in which the first index runs fastest.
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

Constant readNumpy(const std::string& bytes) {
  using enum ElementType;
  static const std::map<std::string, ElementType> kTypes = {
      {"f2", Float16}, {"f4", Float}, {"f8", Double}, {"i1", Int8},   {"i2", Int16},  {"i4", Int32},
      {"i8", Int64},   {"u1", UInt8}, {"u2", UInt16}, {"u4", UInt32}, {"u8", UInt64}, {"b1", Bool}};
  static const std::regex kHeader(
      R"('descr': *'([<>|=])(\w+)', *'fortran_order': *(\w+), *'shape': *\(([\d, ]*)\))");
  static const std::regex kNumber(R"(\d{1,18})");

  // The header is one line, after the magic, the version and its own length.
  const size_t end = bytes.find('\n', kNumpyMagic.size() + 6);
  const std::string header = bytes.substr(0, std::min<size_t>(end, 2000));
  std::smatch fields;
  if (end == std::string::npos || !std::regex_search(header, fields, kHeader) ||
      !kTypes.contains(fields[2]))
    throw Error("it is no plain array of numbers");

  onnx::TensorProto proto;
  proto.set_data_type(static_cast<int32_t>(kTypes.at(fields[2])));
  for (std::sregex_iterator length(fields[4].first, fields[4].second, kNumber), last;
       length != last; ++length)
    proto.add_dims(std::stoll(length->str()));
  proto.set_raw_data(bytes.substr(end + 1));
  checkDataSize(proto, nullptr);
  std::string& data = *proto.mutable_raw_data();
  const auto width = static_cast<ptrdiff_t>(fields.str(2)[1] - '0');
  for (auto element = data.begin(); fields[1] == ">" && element != data.end(); element += width)
    std::reverse(element, element + width);

  Constant tensor = decode(proto);
  if (fields[3] == "True") tensor.values = inRowOrder(tensor);
  return tensor;
}

}  // namespace

NamedTensor readTensorFile(const std::filesystem::path& path) {
  try {
    const InputFile file = InputFile::open(path);
    const std::string bytes = file.read(0, file.size());
    if (bytes.starts_with(kNumpyMagic)) return {"", readNumpy(bytes)};
    onnx::TensorProto proto;
    if (!proto.ParseFromString(bytes) || !isDecodable(static_cast<ElementType>(proto.data_type())))
      throw Error("it is neither a .npy file nor a .pb file with a tensor of numbers");
    checkDataSize(proto, nullptr);
    return {proto.name(), decode(proto)};
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace resize_fix
