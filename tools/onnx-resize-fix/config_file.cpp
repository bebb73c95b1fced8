#include "tools/onnx-resize-fix/config_file.h"

#include <toml++/toml.h>

#include <CLI/StringTools.hpp>
#include <algorithm>
#include <map>
#include <sstream>

#include "lib/os/input_file.h"
#include "lib/support/error.h"
#include "tools/onnx-resize-fix/config_migration.h"

namespace {

using namespace resize_fix;

constexpr size_t kLargestFile = 1 << 20;
// toml++ recurses for each part of a dotted key, and has no limit of its own.
constexpr ptrdiff_t kMostDots = 20'000;

std::string textOf(const std::string& path) {
  std::string text;
  try {
    const InputFile file = InputFile::open(path);
    text = file.read(0, std::min<uint64_t>(file.size(), kLargestFile + 1));
  } catch (const Error& error) {
    throw Error("{}: {}", path,
                std::filesystem::is_directory(path) ? "it is a folder" : error.what());
  }
  if (text.size() > kLargestFile || text.find('\0') != std::string::npos)
    throw Error("{}: this is no TOML file in UTF-8; if it is UTF-16, save it as UTF-8", path);
  return text;
}

toml::table parse(const std::string& path) {
  const std::string text = migrateConfig(textOf(path));
  if (std::ranges::count(text, '.') > kMostDots)
    throw Error("{}: it holds more than {} dots, too many for an options file", path, kMostDots);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(
        "{}: line {}: {}; write each option once, as NAME = VALUE, with text in straight quotes",
        path, error.source().begin.line, error.description());
  }
}

std::string asTyped(const toml::node& value) {
  // This undoes the migration's escapes for bytes that TOML cannot hold.
  if (const auto* text = value.as_string()) return CLI::detail::extract_binary_string(text->get());
  std::ostringstream text;
  text << toml::node_view(value);
  return text.str();
}

Setting settingOf(const toml::key& key, const toml::node& value, const std::string& path) {
  Setting setting{
      .line = key.source().begin.line, .key = std::string(key), .isBoolean = value.is_boolean()};
  std::ranges::replace(setting.key, '_', '-');
  if (value.is_table())
    throw Error(
        "{}: line {}: unknown section '{}'; put options at the top, or under "
        "[tool.onnx-resize-fix]",
        path, setting.line, key.str());
  const auto add = [&](const toml::node& item) {
    if (!item.is_value())
      throw Error("{}: line {}: the list for '{}' cannot hold a list or a table", path,
                  setting.line, setting.key);
    setting.values.push_back(asTyped(item));
  };
  if (const toml::array* list = value.as_array()) {
    for (const toml::node& item : *list) add(item);
  } else {
    add(value);
  }
  return setting;
}

}  // namespace

std::vector<Setting> readSettings(const std::string& path) {
  const toml::table file = parse(path);
  const toml::table* section = file["tool"]["onnx-resize-fix"].as_table();
  std::vector<Setting> settings;
  for (const auto& [key, value] : section != nullptr ? *section : file)
    settings.push_back(settingOf(key, value, path));
  std::ranges::stable_sort(settings, {}, &Setting::line);
  // To TOML, unsafe_fixes and unsafe-fixes are two keys.
  std::map<std::string, size_t> lines;
  for (const Setting& setting : settings) {
    if (const auto [first, isNew] = lines.emplace(setting.key, setting.line); !isNew)
      throw Error("{}: line {}: '{}' is already set on line {}", path, setting.line, setting.key,
                  first->second);
  }
  return settings;
}
