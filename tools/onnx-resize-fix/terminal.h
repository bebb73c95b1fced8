#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>

// Whether the stream is a terminal that takes colour; NO_COLOR says no.
bool wantsColour(std::FILE* stream);

// Returns false if the text could not be written.
bool print(std::FILE* stream, std::string_view text);

// One line on standard error while a large model is copied, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(uint64_t copied, uint64_t total);

 private:
  int percentShown_ = -1;
};
