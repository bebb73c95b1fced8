#pragma once

#include <string>

#include "lib/report/finding.h"

namespace resize_fix {

struct TextOptions {
  std::string model;
  // Where the result went; empty if it was only checked.
  std::string output;
  bool colour = false;
  // Only the faults that decide the exit status.
  bool quiet = false;
};

// Safe for a terminal, whatever the model's names hold.
std::string formatText(const Report& report, const TextOptions& options);
std::string formatFailure(std::string_view subject, std::string_view cause, bool colour);

}  // namespace resize_fix
