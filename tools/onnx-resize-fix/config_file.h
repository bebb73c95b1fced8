#pragma once

#include <string>
#include <vector>

// One option of a TOML file.
struct Setting {
  size_t line;
  // With dashes, as the option is spelled.
  std::string key;
  // As they would be typed on the command line: one, or the items of a list.
  std::vector<std::string> values{};
  bool isBoolean = false;
};

// A table models."GLOB".
struct ModelTable {
  size_t line;
  std::string glob;
  std::vector<Setting> settings{};
};

// What stands in the table tool.onnx-resize-fix, as in a pyproject.toml, or else at the top of the
// file. Each list is in the file's order.
struct Config {
  std::vector<Setting> settings;
  std::vector<ModelTable> tables;
  // Of what looks like ours, and is not read.
  std::vector<std::string> warnings;
};

// Throws resize_fix::Error, naming the line.
Config readConfig(const std::string& path);
