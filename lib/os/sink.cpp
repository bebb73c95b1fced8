#include "lib/os/sink.h"

#include <algorithm>

#include "lib/os/interrupt.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// Only whole buffers are written: Linux then fills large pages, which takes a third less time.
constexpr size_t kBuffer = size_t{1} << 17;
// For fewer bytes, setting up a copy in the kernel costs as much as it saves.
constexpr uint64_t kLeastForKernel = 3 * kBuffer;
// The most bytes to copy at once, so that signals and the progress line are handled in time.
constexpr uint64_t kStep = uint64_t{16} << 20;

}  // namespace

Sink::Sink(const Descriptor& to, std::string nameInErrors, OnCopied onCopied)
    : to_(to), name_(std::move(nameInErrors)), onCopied_(std::move(onCopied)), buffer_(kBuffer) {}

void Sink::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t copied = bytes.copy(&buffer_[held_], kBuffer - held_);
    bytes.remove_prefix(copied);
    keep(copied);
  }
}

void Sink::copy(const InputFile& from, uint64_t offset, uint64_t length) {
  while (length > 0) {
    uint64_t copied = 0;
    if (kernelCopies_ && held_ == 0 && length >= kLeastForKernel) {
      interrupt::throwIfPending();
      const uint64_t wanted = std::min(length - length % kBuffer, kStep);
      copied = platform::copyRange(from.descriptor(), offset, wanted, to_);
      // If the kernel's copy fails, the buffered copy takes over, and either succeeds or reports
      // the error.
      kernelCopies_ = copied > 0;
    } else {
      copied = std::min<uint64_t>(length, kBuffer - held_);
      from.read(offset, &buffer_[held_], copied);
      keep(copied);
    }
    offset += copied;
    length -= copied;
    if (onCopied_) onCopied_(copied);
  }
}

void Sink::flush() {
  interrupt::throwIfPending();
  for (std::string_view bytes(buffer_.data(), std::exchange(held_, 0)); !bytes.empty();) {
    const int64_t written = platform::writeSome(to_, bytes);
    if (written < 0) throw Error("cannot write {}: {}", name_, lastSystemError());
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void Sink::expect(uint64_t length) const {
  if (length > kBuffer) platform::reserve(to_, length);
}

void Sink::keep(size_t length) {
  held_ += length;
  if (held_ == kBuffer) flush();
}

static void fillNewFile(const std::filesystem::path& path, const std::function<void(Sink&)>& fill) {
  const Descriptor file = platform::create(path);
  if (!file) throw Error("cannot write {}: {}", path.string(), lastSystemError());
  Sink sink(file, path.string());
  fill(sink);
  sink.flush();
}

void writeNewFile(const std::filesystem::path& path, std::string_view bytes) {
  fillNewFile(path, [&](Sink& sink) { sink.write(bytes); });
}

void copyToNewFile(const std::filesystem::path& from, const std::filesystem::path& to) {
  const InputFile source = InputFile::open(from);
  fillNewFile(to, [&](Sink& sink) { sink.copy(source, 0, source.size()); });
}

}  // namespace resize_fix
