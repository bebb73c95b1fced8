#include "lib/os/sink.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "lib/os/interrupt.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr uint64_t kBuffer = uint64_t{1} << 18;
// Short enough for a signal or the progress line to get a turn.
constexpr uint64_t kStep = uint64_t{16} << 20;

}  // namespace

Sink::Sink(int descriptor, std::string nameInErrors, OnCopied onCopied)
    : descriptor_(descriptor), name_(std::move(nameInErrors)), onCopied_(std::move(onCopied)) {}

void Sink::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBuffer) flush();
  if (bytes.size() > kBuffer) {
    writeThrough(bytes);
  } else {
    buffer_ += bytes;
  }
}

void Sink::copy(const InputFile& from, uint64_t offset, uint64_t length) {
  while (length > 0) {
    uint64_t copied = 0;
    if (kernelCopies_ && length >= kBuffer) {
      flush();
      copied = platform::copyRange(from.descriptor(), offset, std::min(length, kStep), descriptor_);
      // Whatever stopped the kernel, the plain path either copes or reports it.
      kernelCopies_ = copied > 0;
    } else {
      copied = std::min(length, kBuffer);
      write(from.read(offset, copied));
    }
    offset += copied;
    length -= copied;
    advance(copied);
  }
}

void Sink::flush() {
  writeThrough(buffer_);
  buffer_.clear();
}

void Sink::writeThrough(std::string_view bytes) {
  interrupt::throwIfPending();
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw Error("cannot write {}: {}", name_, lastSystemError());
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void Sink::advance(uint64_t copied) {
  if (onCopied_) onCopied_(copied);
  sinceWriteback_ += copied;
  if (sinceWriteback_ < kStep) return;
  platform::startWriteback(descriptor_);
  sinceWriteback_ = 0;
}

}  // namespace resize_fix
