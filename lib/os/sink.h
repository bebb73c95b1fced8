#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/os/input_file.h"

namespace resize_fix {

// Appends bytes, and ranges of other files, to a descriptor.
class Sink {
 public:
  using OnCopied = std::function<void(uint64_t bytes)>;

  Sink(const Descriptor& to, std::string nameInErrors, OnCopied onCopied = {});

  void write(std::string_view bytes);
  void copy(const InputFile& from, uint64_t offset, uint64_t length);
  void flush();
  // Reserves the disk space at once, which is faster than one block at a time.
  void expect(uint64_t length) const;

 private:
  // Counts `length` more bytes of the buffer as filled.
  void keep(size_t length);

  const Descriptor& to_;
  std::string name_;
  OnCopied onCopied_;
  std::vector<char> buffer_;
  size_t held_ = 0;
  bool kernelCopies_ = true;
};

// For a file in a private folder. Each throws Error, also if the name is taken.
void writeNewFile(const std::filesystem::path& path, std::string_view bytes);
void copyToNewFile(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace resize_fix
