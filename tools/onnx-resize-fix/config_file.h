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

// Those in the table tool.onnx-resize-fix, as in a pyproject.toml, or else those at the top of the
// file, in their order. Throws resize_fix::Error, naming the line.
std::vector<Setting> readSettings(const std::string& path);
