#include "lib/io/wire.h"

#include <algorithm>
#include <array>

#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix::wire {
namespace {

enum WireType : uint8_t { kVarint, kFixed64, kDelimited, kGroupStart, kGroupEnd, kFixed32 };

struct Link {
  Message parent;
  uint32_t field;
  Message child;
};

// From onnx.proto.
constexpr auto kLinks = std::to_array<Link>({
    {Message::Model, 7, Message::Graph},         {Message::Model, 20, Message::Training},
    {Message::Model, 25, Message::Function},     {Message::Training, 1, Message::Graph},
    {Message::Training, 2, Message::Graph},      {Message::Function, 7, Message::Node},
    {Message::Function, 11, Message::Attribute}, {Message::Graph, 1, Message::Node},
    {Message::Graph, 5, Message::Tensor},        {Message::Graph, 15, Message::Sparse},
    {Message::Node, 5, Message::Attribute},      {Message::Attribute, 5, Message::Tensor},
    {Message::Attribute, 6, Message::Graph},     {Message::Attribute, 10, Message::Tensor},
    {Message::Attribute, 11, Message::Graph},    {Message::Attribute, 22, Message::Sparse},
    {Message::Attribute, 23, Message::Sparse},   {Message::Sparse, 1, Message::Tensor},
    {Message::Sparse, 2, Message::Tensor},
});

void appendVarint(std::string& to, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) to += static_cast<char>(value | 0x80U);
  to += static_cast<char>(value);
}

[[noreturn]] void failDamaged(uint64_t offset) {
  throw Error("the file is damaged, or not an ONNX model: no valid field at byte {}", offset);
}

}  // namespace

std::optional<Message> childOf(Message parent, uint32_t field) {
  for (const Link& link : kLinks) {
    if (link.parent == parent && link.field == field) return link.child;
  }
  return std::nullopt;
}

std::string header(uint32_t field, uint64_t length) {
  std::string bytes;
  appendVarint(bytes, (uint64_t{field} << 3U) | kDelimited);
  appendVarint(bytes, length);
  return bytes;
}

Field Scanner::field(uint64_t offset, uint64_t limit) {
  return field(offset, limit, 0);
}

Field Scanner::field(uint64_t offset, uint64_t limit, int groupDepth) {
  Field found{.begin = offset};
  const uint64_t tag = varint(offset, limit);
  if (tag < 8 || tag > UINT32_MAX || groupDepth > limits::kNesting) failDamaged(found.begin);
  found.number = static_cast<uint32_t>(tag >> 3U);
  found.content = offset;
  uint64_t length = 0;
  switch (tag & 7U) {
    case kVarint:
      varint(offset, limit);
      break;
    case kFixed64:
      length = 8;
      break;
    case kFixed32:
      length = 4;
      break;
    case kDelimited:
      length = varint(offset, limit);
      found.content = offset;
      found.delimited = true;
      break;
    case kGroupStart:
      for (uint64_t next = offset; varint(offset, limit) != tag + 1; offset = next)
        next = field(next, limit, groupDepth + 1).end;
      break;
    default:
      failDamaged(found.begin);
  }
  if (length > limit - offset) failPastEnd(found.begin, limit);
  found.end = offset + length;
  return found;
}

void Scanner::append(std::string& to, uint64_t begin, uint64_t end) {
  while (begin < end) {
    const std::string_view bytes = bytesFrom(begin).substr(0, end - begin);
    to += bytes;
    begin += bytes.size();
  }
}

uint64_t Scanner::varint(uint64_t& offset, uint64_t limit) {
  const uint64_t begin = offset;
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    if (offset >= limit) failPastEnd(begin, limit);
    const auto byte = static_cast<unsigned char>(bytesFrom(offset++)[0]);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  failDamaged(begin);
}

std::string_view Scanner::bytesFrom(uint64_t offset) {
  const uint64_t windowEnd = windowOffset_ + window_.size();
  if (offset < windowOffset_ || offset >= windowEnd) {
    // Read little after skipping a tensor, and double the amount while the reads are consecutive.
    const uint64_t wanted = offset == windowEnd ? window_.size() * 2 : 0;
    buffer_.resize(std::min(std::clamp<uint64_t>(wanted, 512, 1U << 18U), size_ - offset));
    file_->read(offset, buffer_.data(), buffer_.size());
    window_ = buffer_;
    windowOffset_ = offset;
  }
  return window_.substr(offset - windowOffset_);
}

void Scanner::failPastEnd(uint64_t offset, uint64_t limit) const {
  if (limit != size_) failDamaged(offset);
  throw Error(
      "the file is cut short (truncated): the field at byte {} runs past its end at byte {}",
      offset, size_);
}

}  // namespace resize_fix::wire
