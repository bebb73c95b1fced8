#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "lib/os/descriptor.h"

namespace resize_fix {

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
  // Later reads fail.
  void close() { descriptor_ = Descriptor(); }

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }
  // The file's permissions, or those of a new file if the bytes came through a pipe.
  [[nodiscard]] uint32_t permissions() const { return permissions_; }
  [[nodiscard]] bool wasPiped() const { return piped_; }

 private:
  Descriptor descriptor_;
  uint64_t size_ = 0;
  std::pair<uint64_t, uint64_t> identity_;
  uint32_t permissions_ = 0;
  bool piped_ = false;
};

}  // namespace resize_fix
