#include "lib/os/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "lib/os/interrupt.h"
#include "lib/os/sink.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr size_t kChunk = size_t{1} << 18;

Descriptor spool(int stream) {
  std::error_code missing;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(missing);
  std::string name = (missing ? "/tmp" : folder) / "onnx-resize-fix-XXXXXX";
  Descriptor copy(mkostemp(name.data(), O_CLOEXEC));
  if (!copy) throw Error("cannot hold the piped model in {}: {}", name, lastSystemError());
  unlink(name.c_str());

  Sink sink(copy.number(), name);
  std::string buffer(kChunk, '\0');
  uint64_t total = 0;
  while (true) {
    const ssize_t got = ::read(stream, buffer.data(), buffer.size());
    if (got == 0) break;
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw Error("cannot read it: {}", lastSystemError());
    total += static_cast<uint64_t>(got);
    if (total > INT32_MAX) throw Error("the stream runs past 2 GiB, which no ONNX file does");
    sink.write({buffer.data(), static_cast<size_t>(got)});
  }
  sink.flush();
  return copy;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string lastSystemError() {
  return std::generic_category().message(errno);
}

InputFile InputFile::open(const std::filesystem::path& path) {
  const bool standardInput = path == "-";
  Descriptor opened(standardInput ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened && errno == ENOENT) throw Error("the file does not exist");
  struct stat status{};
  if (!opened || fstat(opened.number(), &status) != 0)
    throw Error("cannot open it: {}", lastSystemError());
  if (S_ISDIR(status.st_mode)) throw Error("it is a folder, not a model");
  if (S_ISCHR(status.st_mode)) throw Error("it is a terminal or device, not a model");

  const bool regular = S_ISREG(status.st_mode);
  InputFile file(regular ? std::move(opened) : spool(opened.number()));
  file.piped_ = standardInput || !regular;
  return file;
}

InputFile::InputFile(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  struct stat status{};
  if (fstat(descriptor_.number(), &status) != 0 || !S_ISREG(status.st_mode))
    throw Error("it is not a regular file");
  size_ = static_cast<uint64_t>(status.st_size);
  deviceAndInode_ = {status.st_dev, status.st_ino};
}

void InputFile::read(uint64_t offset, char* into, size_t length) const {
  while (length > 0) {
    const ssize_t got = pread(descriptor(), into, length, static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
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
  if (deviceAndInode_ == other.deviceAndInode_) return true;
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
