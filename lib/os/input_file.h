#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

namespace resize_fix {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// The system's words for errno.
std::string lastSystemError();

// An open regular file, read by range.
class InputFile {
 public:
  // "-" is standard input. A pipe is spooled to an unnamed temporary file.
  static InputFile open(const std::filesystem::path& path);
  // Throws unless the descriptor is a regular file.
  explicit InputFile(Descriptor descriptor);

  void read(uint64_t offset, char* into, size_t length) const;
  [[nodiscard]] std::string read(uint64_t offset, size_t length) const;
  [[nodiscard]] bool hasSameBytesAs(const InputFile& other) const;

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] int descriptor() const { return descriptor_.number(); }
  [[nodiscard]] bool wasPiped() const { return piped_; }

 private:
  Descriptor descriptor_;
  uint64_t size_ = 0;
  std::pair<uint64_t, uint64_t> deviceAndInode_;
  bool piped_ = false;
};

}  // namespace resize_fix
