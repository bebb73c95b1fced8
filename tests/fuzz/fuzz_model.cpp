// The libFuzzer target. An input is a model, followed by one byte that picks the options.
#include <onnx/onnx_pb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "tests/fuzz/exercise.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace {

namespace protobuf = google::protobuf;

struct Scratch {
  // In memory where there is one, since each run syncs its output.
  std::filesystem::path folder =
      (access("/dev/shm", W_OK) == 0 ? "/dev/shm" : std::filesystem::temp_directory_path()) /
      ("fuzz-model-" + std::to_string(getpid()));
  Scratch() { std::filesystem::create_directories(folder); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }
};

// Flipped bytes seldom leave a graph that parses, so most mutations change one field instead.
class FieldMutator {
 public:
  FieldMutator(onnx::ModelProto& model, unsigned seed) : random_(seed) { collect(model); }

  void mutate() {
    if (fields_.empty()) return;
    const auto [message, field] = pick(fields_);
    const protobuf::Reflection& reflection = *message->GetReflection();
    const int index = field->is_repeated()
                          ? static_cast<int>(random_() % static_cast<unsigned>(
                                                             reflection.FieldSize(*message, field)))
                          : -1;
    if (random_() % 8 == 0) {
      index < 0 ? reflection.ClearField(message, field) : reflection.RemoveLast(message, field);
      return;
    }
    const bool appends = index >= 0 && random_() % 8 == 0;
    const auto put = [&](auto set, auto setRepeated, auto add, auto value) {
      if (appends) return (reflection.*add)(message, field, value);
      index < 0 ? (reflection.*set)(message, field, value)
                : (reflection.*setRepeated)(message, field, index, value);
    };
    using Reflection = protobuf::Reflection;
    switch (field->cpp_type()) {
      case protobuf::FieldDescriptor::CPPTYPE_INT32:
        return put(&Reflection::SetInt32, &Reflection::SetRepeatedInt32, &Reflection::AddInt32,
                   static_cast<int32_t>(integer()));
      case protobuf::FieldDescriptor::CPPTYPE_INT64:
        return put(&Reflection::SetInt64, &Reflection::SetRepeatedInt64, &Reflection::AddInt64,
                   integer());
      case protobuf::FieldDescriptor::CPPTYPE_FLOAT:
        return put(&Reflection::SetFloat, &Reflection::SetRepeatedFloat, &Reflection::AddFloat,
                   pick(kFloats));
      case protobuf::FieldDescriptor::CPPTYPE_STRING:
        if (appends) return reflection.AddString(message, field, pick(words_));
        return index < 0 ? reflection.SetString(message, field, pick(words_))
                         : reflection.SetRepeatedString(message, field, index, pick(words_));
      default:
        if (index > 0) reflection.SwapElements(message, field, 0, index);
    }
  }

 private:
  static constexpr auto kIntegers = std::to_array<int64_t>(
      {-1, -2, 64, 255, 706, 100'000, INT32_MAX, int64_t{1} << 40, INT64_MAX, INT64_MIN});
  static constexpr auto kFloats = std::to_array<float>(
      {0, -1, 1, 2, 3, 0.5F, 0.25F, 0.7F, 1.5F, 0.996F, 1e-3F, 1e-30F, 1e4F, 1e30F, INFINITY, NAN});

  template <typename List>
  typename List::value_type pick(const List& list) {
    return list[random_() % list.size()];
  }
  int64_t integer() {
    return random_() % 4 == 0 ? pick(kIntegers) : static_cast<int64_t>(random_() % 22);
  }

  void collect(protobuf::Message& message) {
    const protobuf::Reflection& reflection = *message.GetReflection();
    std::vector<const protobuf::FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const auto* field : fields) {
      fields_.emplace_back(&message, field);
      const bool repeated = field->is_repeated();
      for (int i = 0; i < (repeated ? reflection.FieldSize(message, field) : 1); ++i) {
        if (field->cpp_type() == protobuf::FieldDescriptor::CPPTYPE_MESSAGE)
          collect(repeated ? *reflection.MutableRepeatedMessage(&message, field, i)
                           : *reflection.MutableMessage(&message, field));
        if (field->cpp_type() == protobuf::FieldDescriptor::CPPTYPE_STRING)
          words_.push_back(repeated ? reflection.GetRepeatedString(message, field, i)
                                    : reflection.GetString(message, field));
      }
    }
  }

  std::mt19937 random_;
  std::vector<std::pair<protobuf::Message*, const protobuf::FieldDescriptor*>> fields_;
  std::vector<std::string> words_{"",
                                  "Resize",
                                  "Upsample",
                                  "nearest",
                                  "linear",
                                  "cubic",
                                  "asymmetric",
                                  "align_corners",
                                  "half_pixel_symmetric",
                                  "pytorch_half_pixel",
                                  "tf_crop_and_resize",
                                  "tf_half_pixel_for_nn",
                                  "ceil",
                                  "not_larger",
                                  "antialias",
                                  "axes",
                                  "exclude_outside",
                                  "com.microsoft"};
};

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  onnx::ModelProto model;
  if (size == 0 || seed % 4 == 0 || !model.ParseFromArray(data, static_cast<int>(size - 1)))
    return LLVMFuzzerMutate(data, size, capacity);
  FieldMutator(model, seed).mutate();
  const std::string bytes =
      model.SerializeAsString() + static_cast<char>(seed % 3 == 0 ? seed >> 8U : data[size - 1]);
  if (bytes.size() > capacity) return size;
  std::ranges::copy(bytes, data);
  return bytes.size();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Scratch kScratch;
  if (size > 0)
    resize_fix::test::exercise({reinterpret_cast<const char*>(data), size - 1}, data[size - 1],
                               kScratch.folder);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
