#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lib/os/input_file.h"

// Protobuf's wire format, as far as is needed to find the tensors in a model without parsing it.
namespace resize_fix::wire {

enum class Message : uint8_t { Model, Training, Function, Graph, Node, Attribute, Sparse, Tensor };

// What a field holds, if a tensor can lie inside it.
std::optional<Message> childOf(Message parent, uint32_t field);

struct Field {
  uint32_t number = 0;
  bool delimited = false;
  uint64_t begin = 0;    // of the tag
  uint64_t content = 0;  // after the tag, and the length if there is one
  uint64_t end = 0;
};

// Reads fields from memory, or from a file through a small window.
class Scanner {
 public:
  explicit Scanner(const InputFile& file) : file_(&file), size_(file.size()) {}
  explicit Scanner(std::string_view bytes) : window_(bytes), size_(bytes.size()) {}

  // The field at `offset`, which must end by `limit`.
  Field field(uint64_t offset, uint64_t limit);
  void append(std::string& to, uint64_t begin, uint64_t end);

 private:
  Field field(uint64_t offset, uint64_t limit, int groupDepth);
  uint64_t varint(uint64_t& offset, uint64_t limit);
  std::string_view bytesFrom(uint64_t offset);
  [[noreturn]] void failPastEnd(uint64_t offset, uint64_t limit) const;

  const InputFile* file_ = nullptr;
  std::string buffer_;
  std::string_view window_;
  uint64_t windowOffset_ = 0;
  uint64_t size_;
};

// The tag and length that open a delimited field.
std::string header(uint32_t field, uint64_t length);

}  // namespace resize_fix::wire
