#pragma once

#include <string>
#include <vector>

// One option of a TOML file.
struct Setting {
  size_t line;
  // The option's name, with dashes and not underscores.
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

// The contents of the table tool.onnx-resize-fix, as in a pyproject.toml, or else of the top level
// of the file. Each list is in the file's order.
struct Config {
  std::vector<Setting> settings;
  std::vector<ModelTable> tables;
  // Warnings about entries that seem to be meant for this tool, but are not read.
  std::vector<std::string> warnings;
};

// Throws resize_fix::Error, naming the line.
Config readConfig(const std::string& path);
