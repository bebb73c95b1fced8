#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "lib/os/platform.h"

using resize_fix::platform::print;

// Whether the stream is a terminal that supports colour. False if NO_COLOR is set.
bool wantsColour(std::FILE* stream);

// One line on standard error, if that is a terminal.
class ProgressLine {
 public:
  // Only for a large copy.
  void showCopy(uint64_t copied, uint64_t total);
  void showModels(size_t done, size_t total);
  // Returns false where there is no terminal to show it on.
  bool showStep(std::string_view work, std::string_view step, double seconds);
  // Call this before printing anything else.
  void clear();

 private:
  void show(const std::string& text);

  std::string shown_;
};
