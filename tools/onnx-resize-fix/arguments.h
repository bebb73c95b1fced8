#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/report/format.h"
#include "passes/process.h"

struct Arguments {
  std::vector<std::string> inputs;
  // With none of these three, models are only checked.
  std::string output;
  std::filesystem::path outputFolder;
  bool inPlace = false;

  // For help that repeats the command: its first word, and its options but for files and pins.
  std::string program;
  std::string typedOptions;

  size_t processes = 1;
  const resize_fix::Format* format = &resize_fix::kTextFormat;
  bool quiet = false;
  bool verbose = false;
  resize_fix::Settings settings;
  // Set for --help, --version, --explain and the lists: print this, and do nothing else.
  std::optional<std::string> answer;
};

// Throws resize_fix::Error.
Arguments parseArguments(int argc, const char* const* argv);
