#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/report/format.h"
#include "passes/process.h"
#include "tools/onnx-resize-fix/config_file.h"

struct Arguments {
  std::vector<std::string> inputs;
  // With none of these three, models are only checked.
  std::string output;
  std::filesystem::path outputFolder;
  bool inPlace = false;
  bool onlySurveys = false;
  bool showsDiff = false;
  // The targets to survey, for --survey or an HTML report.
  std::vector<std::string> surveyed;
  std::filesystem::path baseline;
  bool writesBaseline = false;
  // Set for --write-profile, which takes no model.
  std::optional<std::string> newProfile;
  // The file to which the GitHub format appends its summary, if there is one.
  std::string stepSummary;

  // For help that repeats the command: the program's name, and the options that were typed, except
  // files and pinned inputs.
  std::string program;
  std::string typedOptions;

  size_t processes = 1;
  const resize_fix::Format* format = &resize_fix::kTextFormat;
  bool quiet = false;
  bool verbose = false;
  resize_fix::Settings settings;
  std::string configPath;
  std::vector<ModelTable> tables;
  std::vector<std::string> warnings;
  // Returns the settings for a model, given the indices of the `tables` that match it.
  std::function<resize_fix::Settings(const std::vector<size_t>&)> settingsWith;
  // Set for --help, --version, --explain and the lists: print this, and do nothing else.
  std::optional<std::string> answer;
};

// `argv` must outlive the result. Throws resize_fix::Error.
Arguments parseArguments(int argc, const char* const* argv);
