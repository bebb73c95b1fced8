#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/pipeline/options.h"

struct Arguments {
  std::vector<std::string> inputs;
  // Empty with --check.
  std::string output;
  bool quiet = false;
  bool verbose = false;
  resize_fix::Options options;
  // Set for --help, --version, --explain and the lists: print this, and do nothing else.
  std::optional<std::string> answer;
};

// Throws resize_fix::Error.
Arguments parseArguments(int argc, const char* const* argv);
