#include "lib/os/input_file.h"

#include <algorithm>

#include "lib/os/interrupt.h"
#include "lib/os/platform.h"
#include "lib/os/scratch_folder.h"
#include "lib/os/sink.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr size_t kChunk = size_t{1} << 18;

using Kind = platform::FileStatus::Kind;

Descriptor spool(const Descriptor& stream) {
  std::error_code missing;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(missing);
  const std::string name = ((missing ? "/tmp" : folder) / freshName()).string();
  Descriptor copy = platform::createTemporary(name);
  if (!copy) throw Error("cannot hold the piped model in {}: {}", name, lastSystemError());

  Sink sink(copy, name);
  std::string buffer(kChunk, '\0');
  uint64_t total = 0;
  while (true) {
    const int64_t got = platform::readSome(stream, buffer.data(), buffer.size());
    if (got == 0) break;
    if (got < 0) throw Error("cannot read it: {}", lastSystemError());
    total += static_cast<uint64_t>(got);
    if (total > INT32_MAX) throw Error("the stream runs past 2 GiB, which no ONNX file does");
    sink.write({buffer.data(), static_cast<size_t>(got)});
  }
  sink.flush();
  return copy;
}

}  // namespace

InputFile InputFile::open(const std::filesystem::path& path) {
  const bool standardInput = path == "-";
  Descriptor opened =
      standardInput ? platform::duplicate(stdin) : platform::open(path, platform::Access::Read);
  if (!opened && platform::lastError() == std::errc::no_such_file_or_directory)
    throw Error("the file does not exist");
  const auto status = opened ? platform::statusOf(opened) : std::nullopt;
  if (!status) throw Error("cannot open it: {}", lastSystemError());
  if (status->kind == Kind::Folder) throw Error("it is a folder, not a model");
  if (status->kind == Kind::Device) throw Error("it is a terminal or device, not a model");

  const bool regular = status->kind == Kind::Regular;
  InputFile file(regular ? std::move(opened) : spool(opened));
  file.piped_ = standardInput || !regular;
  if (!regular) file.permissions_ = platform::kUsualPermissions;
  return file;
}

InputFile::InputFile(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  const auto status = platform::statusOf(descriptor_);
  if (!status || status->kind != Kind::Regular) throw Error("it is not a regular file");
  size_ = status->size;
  identity_ = status->identity;
  permissions_ = status->permissions;
}

void InputFile::read(uint64_t offset, char* into, size_t length) const {
  while (length > 0) {
    const int64_t got = platform::readSomeAt(descriptor_, offset, into, length);
    if (got < 0) throw Error("cannot read it: {}", lastSystemError());
    if (got == 0) throw Error("the file shrank while it was being read");
    into += got;
    offset += static_cast<uint64_t>(got);
    length -= static_cast<size_t>(got);
  }
}

std::string InputFile::read(uint64_t offset, size_t length) const {
  std::string bytes(length, '\0');
  read(offset, bytes.data(), length);
  return bytes;
}

bool InputFile::hasSameBytesAs(const InputFile& other) const {
  if (identity_ == other.identity_) return true;
  if (size_ != other.size_) return false;
  std::string mine;
  std::string theirs;
  for (uint64_t offset = 0; offset < size_ && mine == theirs; offset += kChunk) {
    interrupt::throwIfPending();
    mine.resize(std::min<uint64_t>(kChunk, size_ - offset));
    theirs.resize(mine.size());
    read(offset, mine.data(), mine.size());
    other.read(offset, theirs.data(), theirs.size());
  }
  return mine == theirs;
}

}  // namespace resize_fix
