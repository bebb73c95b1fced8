#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/os/input_file.h"

namespace onnx {
class TensorProto;
}

namespace resize_fix {

// The data of large tensors, which stays in the model's file.
//
// Reading swaps each such tensor's data for a ticket, which Protobuf carries along as an unknown
// field wherever the tensor is moved or copied. Writing swaps tickets back for ranges of the file.
class Weights {
 public:
  // Adjacent data fields with the same field number, including their tags.
  struct Run {
    uint32_t field;
    uint64_t begin;
    uint64_t end;
    uint64_t contentBytes;
    uint64_t fieldCount;
  };
  using Runs = std::vector<Run>;

  // Bytes to write, followed by a range of the file.
  struct Piece {
    std::string bytes;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  Weights();

  // The file's bytes, with tickets in place of weights.
  std::string strip(const InputFile& file);
  // The reverse of strip(), for a serialized model.
  [[nodiscard]] std::vector<Piece> restore(std::string_view stripped) const;

  // Null if the tensor holds its own data.
  [[nodiscard]] const Runs* runsOf(const onnx::TensorProto& tensor) const;
  static void dropTicket(onnx::TensorProto& tensor);

 private:
  class Stripper;
  class Restorer;

  [[nodiscard]] const Runs* redeem(std::string_view ticket) const;

  // Random, so that no file can forge a ticket. It is never written.
  std::string secret_;
  std::vector<Runs> runs_;
};

}  // namespace resize_fix
