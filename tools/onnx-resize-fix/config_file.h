#pragma once

#include <string>
#include <vector>

// One `key = value` of a TOML file. CLI11 reads the value; this knows where it stood.
struct Setting {
  size_t line;
  // With dashes, as the option is spelled.
  std::string key;
  std::string value;
};

// Those at the top of the file or, as in a pyproject.toml, under [tool.onnx-resize-fix].
// Throws resize_fix::Error, naming the line.
std::vector<Setting> readSettings(const std::string& path);
