#include "tools/onnx-resize-fix/config_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "lib/os/input_file.h"
#include "lib/os/paths.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "lib/target/profile/profile_target.h"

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
  const std::string text = textOf(path);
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
  if (const auto* text = value.as_string()) return text->get();
  std::ostringstream text;
  text << toml::node_view(value);
  return text.str();
}

// A profile belongs to the project, as the options file does, so its path is relative to the
// options file's folder.
std::vector<std::string> withProfilesBeside(const std::string& path,
                                            const std::vector<std::string>& targets) {
  std::vector<std::string> names;
  for (const std::string& list : targets) {
    for (const std::string& name : split(list, ','))
      names.push_back(isNamedAsProfile(name) ? (folderOf(path) / name).lexically_normal().string()
                                             : name);
  }
  return names;
}

Setting settingOf(const toml::key& key, const toml::node& value, const std::string& path) {
  Setting setting{
      .line = key.source().begin.line, .key = std::string(key), .isBoolean = value.is_boolean()};
  std::ranges::replace(setting.key, '_', '-');
  if (value.is_table())
    throw Error(
        "{}: line {}: unknown section '{}'; put options at the top or under "
        "[tool.onnx-resize-fix], and those for some models in its table models.\"GLOB\"",
        path, setting.line, key.str());
  const auto add = [&](const toml::node& item) {
    if (!item.is_value())
      throw Error("{}: line {}: the list for '{}' cannot hold a list or a table", path,
                  setting.line, setting.key);
    setting.values.push_back(asTyped(item));
    // The system would treat a null character as the end of a path, and open another file.
    if (setting.values.back().find('\0') != std::string::npos)
      throw Error("{}: line {}: '{}' cannot hold a null character", path, setting.line,
                  setting.key);
  };
  if (const toml::array* list = value.as_array()) {
    for (const toml::node& item : *list) add(item);
  } else {
    add(value);
  }
  if (setting.key == "target") setting.values = withProfilesBeside(path, setting.values);
  return setting;
}

std::vector<Setting> settingsOf(const toml::table& table, const std::string& path) {
  std::vector<Setting> settings;
  for (const auto& [key, value] : table) settings.push_back(settingOf(key, value, path));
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

std::vector<ModelTable> tablesOf(const toml::node& models, const std::string& path) {
  const auto refuse = [&](const toml::node& node) {
    return Error(R"({}: line {}: name the models by a glob in quotes, as in [models."yolo*.onnx"])",
                 path, node.source().begin.line);
  };
  if (!models.is_table()) throw refuse(models);
  std::vector<ModelTable> tables;
  for (const auto& [glob, value] : *models.as_table()) {
    if (!value.is_table() || glob.empty()) throw refuse(value);
    // Without quotes, a.onnx is the table onnx in the table a.
    for (const auto& [key, inner] : *value.as_table()) {
      if (inner.is_table()) throw refuse(inner);
    }
    tables.push_back(
        {glob.source().begin.line, std::string(glob), settingsOf(*value.as_table(), path)});
  }
  std::ranges::stable_sort(tables, {}, &ModelTable::line);
  return tables;
}

}  // namespace

Config readConfig(const std::string& path) {
  Config config;
  toml::table file = parse(path);
  toml::table* section = file["tool"]["onnx-resize-fix"].as_table();
  toml::table& ours = section != nullptr ? *section : file;
  for (const auto& [key, value] : file) {
    if (section != nullptr && (!value.is_table() || key == "models"))
      config.warnings.push_back(
          fmt::format("{}: line {}: '{}' is not read, since it stands outside tool.onnx-resize-fix",
                      path, key.source().begin.line, key.str()));
  }
  if (const toml::node* models = ours.get("models")) config.tables = tablesOf(*models, path);
  ours.erase("models");
  config.settings = settingsOf(ours, path);
  return config;
}
