#include "lib/io/weights.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <random>

#include "lib/io/wire.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

using wire::Field;
using wire::Message;

constexpr uint32_t kTicketField = (1U << 29U) - 1;
constexpr uint64_t kLargeMessage = 1024;

bool isData(uint32_t field) {
  using Tensor = onnx::TensorProto;
  constexpr std::array<uint32_t, 7> kDataFields = {
      Tensor::kFloatDataFieldNumber, Tensor::kInt32DataFieldNumber, Tensor::kStringDataFieldNumber,
      Tensor::kInt64DataFieldNumber, Tensor::kRawDataFieldNumber,   Tensor::kDoubleDataFieldNumber,
      Tensor::kUint64DataFieldNumber};
  return std::ranges::find(kDataFields, field) != kDataFields.end();
}

// The released programs have Protobuf's lite runtime, which keeps unknown fields as bytes.
#ifdef ONNX_USE_LITE_PROTO
std::string unknownFieldsOf(const onnx::TensorProto& tensor) {
  return tensor.unknown_fields();
}

void setUnknownFields(onnx::TensorProto& tensor, const std::string& bytes) {
  *tensor.mutable_unknown_fields() = bytes;
}
#else
std::string unknownFieldsOf(const onnx::TensorProto& tensor) {
  std::string bytes;
  if (!tensor.unknown_fields().empty())
    std::ignore = tensor.unknown_fields().SerializeToString(&bytes);
  return bytes;
}

void setUnknownFields(onnx::TensorProto& tensor, const std::string& bytes) {
  std::ignore = tensor.mutable_unknown_fields()->ParseFromString(bytes);
}
#endif

std::vector<Field> fieldsIn(std::string_view bytes) {
  wire::Scanner scanner(bytes);
  std::vector<Field> fields;
  for (uint64_t offset = 0; offset < bytes.size(); offset = fields.back().end)
    fields.push_back(scanner.field(offset, bytes.size()));
  return fields;
}

}  // namespace

class Weights::Stripper {
 public:
  Stripper(Weights& weights, const InputFile& file) : weights_(weights), scanner_(file) {}

  std::string message(Message kind, uint64_t offset, uint64_t end, int depth) {
    // A subgraph is three messages deeper than its parent.
    if (depth > 3 * (limits::kNesting + 2))
      throw Error("subgraphs are nested more than {} deep, which is the limit", limits::kNesting);
    std::string kept;
    Runs runs;
    while (offset < end) {
      const Field field = scanner_.field(offset, end);
      offset = field.end;
      const auto child = wire::childOf(kind, field.number);
      if (kind == Message::Tensor && isData(field.number)) {
        extend(runs, field);
      } else if (child && field.delimited && field.end - field.content >= kLargeMessage) {
        const std::string inner = message(*child, field.content, field.end, depth + 1);
        kept += wire::header(field.number, inner.size());
        kept += inner;
      } else if (kept.size() + (field.end - field.begin) > INT32_MAX) {
        throw Error("even without its weights the model is larger than the 2 GiB that ONNX allows");
      } else {
        scanner_.append(kept, field.begin, field.end);
      }
    }
    if (!runs.empty()) {
      const std::string ticket = weights_.secret_ + std::to_string(weights_.runs_.size());
      kept += wire::header(kTicketField, ticket.size()) + ticket;
      weights_.runs_.push_back(std::move(runs));
    }
    return kept;
  }

 private:
  static void extend(Runs& runs, const Field& field) {
    if (runs.empty() || runs.back().field != field.number || runs.back().end != field.begin)
      runs.push_back({field.number, field.begin, field.begin, 0, 0});
    runs.back().end = field.end;
    runs.back().contentBytes += field.end - field.content;
    ++runs.back().fieldCount;
  }

  Weights& weights_;
  wire::Scanner scanner_;
};

class Weights::Restorer {
 public:
  Restorer(const Weights& weights, std::string_view bytes)
      : weights_(weights), bytes_(bytes), scanner_(bytes) {}

  // Appends the message's pieces, and returns their total length.
  uint64_t message(Message kind, uint64_t offset, uint64_t end) {
    if (kind == Message::Tensor) return tensor(offset, end);
    uint64_t length = 0;
    while (offset < end) {
      const Field field = scanner_.field(offset, end);
      offset = field.end;
      const auto child = wire::childOf(kind, field.number);
      if (!child || contentOf(field).find(weights_.secret_) == std::string_view::npos) {
        length += keep(field);
        continue;
      }
      // The length is written before the content but is known only after it, so the current piece
      // ends here, and gets the length later.
      const size_t headerPiece = pieces.size() - 1;
      pieces.emplace_back();
      const uint64_t inner = message(*child, field.content, field.end);
      const std::string header = wire::header(field.number, inner);
      pieces[headerPiece].bytes += header;
      length += header.size() + inner;
    }
    return length;
  }

  std::vector<Piece> pieces{1};

 private:
  // Data goes where Protobuf would put it: in the order of field numbers.
  uint64_t tensor(uint64_t offset, uint64_t end) {
    std::vector<Field> fields;
    Runs runs;
    while (offset < end) {
      const Field field = scanner_.field(offset, end);
      offset = field.end;
      if (const Runs* redeemed =
              field.number == kTicketField ? weights_.redeem(contentOf(field)) : nullptr) {
        runs.insert(runs.end(), redeemed->begin(), redeemed->end());
      } else {
        fields.push_back(field);
      }
    }
    uint64_t length = 0;
    auto next = fields.begin();
    for (const Run& run : runs) {
      for (; next != fields.end() && next->number <= run.field; ++next) length += keep(*next);
      pieces.back().begin = run.begin;
      pieces.back().end = run.end;
      pieces.emplace_back();
      length += run.end - run.begin;
    }
    for (; next != fields.end(); ++next) length += keep(*next);
    return length;
  }

  uint64_t keep(const Field& field) {
    scanner_.append(pieces.back().bytes, field.begin, field.end);
    return field.end - field.begin;
  }

  [[nodiscard]] std::string_view contentOf(const Field& field) const {
    return bytes_.substr(field.content, field.end - field.content);
  }

  const Weights& weights_;
  std::string_view bytes_;
  wire::Scanner scanner_;
};

Weights::Weights() {
  std::random_device random;
  secret_ = fmt::format("\xFE{:08x}{:08x}{:08x}", random(), random(), random());
}

std::string Weights::strip(const InputFile& file) {
  return Stripper(*this, file).message(Message::Model, 0, file.size(), 0);
}

std::vector<Weights::Piece> Weights::restore(std::string_view stripped) const {
  Restorer restorer(*this, stripped);
  restorer.message(Message::Model, 0, stripped.size());
  return std::move(restorer.pieces);
}

const Weights::Runs* Weights::runsOf(const onnx::TensorProto& tensor) const {
  const std::string unknown = unknownFieldsOf(tensor);
  for (const Field& field : fieldsIn(unknown)) {
    if (const Runs* runs = redeem(unknown.substr(field.content, field.end - field.content)))
      return runs;
  }
  return nullptr;
}

void Weights::dropTicket(onnx::TensorProto& tensor) {
  const std::string unknown = unknownFieldsOf(tensor);
  std::string kept;
  for (const Field& field : fieldsIn(unknown)) {
    if (field.number != kTicketField) kept += unknown.substr(field.begin, field.end - field.begin);
  }
  if (kept.size() != unknown.size()) setUnknownFields(tensor, kept);
}

const Weights::Runs* Weights::redeem(std::string_view ticket) const {
  if (!ticket.starts_with(secret_)) return nullptr;
  size_t index = 0;
  std::from_chars(ticket.data() + secret_.size(), ticket.data() + ticket.size(), index);
  return &runs_.at(index);
}

}  // namespace resize_fix
