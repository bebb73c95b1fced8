#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "lib/os/input_file.h"

namespace resize_fix {

// Appends bytes, and ranges of other files, to a descriptor.
class Sink {
 public:
  using OnCopied = std::function<void(uint64_t bytes)>;

  Sink(int descriptor, std::string nameInErrors, OnCopied onCopied = {});

  void write(std::string_view bytes);
  void copy(const InputFile& from, uint64_t offset, uint64_t length);
  void flush();

 private:
  void writeThrough(std::string_view bytes);
  void advance(uint64_t copied);

  int descriptor_;
  std::string name_;
  OnCopied onCopied_;
  std::string buffer_;
  uint64_t sinceWriteback_ = 0;
  bool kernelCopies_ = true;
};

}  // namespace resize_fix
