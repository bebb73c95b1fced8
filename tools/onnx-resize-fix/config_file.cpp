#include "tools/onnx-resize-fix/config_file.h"

#include <CLI/StringTools.hpp>
#include <algorithm>
#include <regex>

#include "lib/os/input_file.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace {

using namespace resize_fix;
using CLI::detail::trim_copy;

constexpr size_t kLargestFile = 1 << 20;
constexpr size_t kLongestValue = 4096;

std::vector<std::string> linesOf(const std::string& path) {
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
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return split(text, text.find('\n') == std::string::npos ? '\r' : '\n');
}

// Without its comment and the spaces around it.
std::string contentOf(const std::string& line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (quote == 0 && line[i] == '#') return trim_copy(line.substr(0, i));
    if (quote == '"' && line[i] == '\\') {
      ++i;
    } else if (line[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (line[i] == '"' || line[i] == '\'')) {
      quote = line[i];
    }
  }
  return trim_copy(line);
}

bool isOurs(const std::string& content) {
  return content == "[tool.onnx-resize-fix]" || content == "[onnx-resize-fix]";
}

// CLI11 makes something of any text, so what is not TOML is refused first.
bool isValue(const std::string& text) {
  static const std::string kItem = R"re(("([^"\\]|\\.)*"|'[^']*'|[-+.\w@]+))re";
  static const std::regex kValue(fmt::format(R"({0}|\[\s*({0}\s*,\s*)*({0}\s*)?\])", kItem));
  return text.size() <= kLongestValue && std::regex_match(text, kValue);
}

}  // namespace

std::vector<Setting> readSettings(const std::string& path) {
  std::vector<std::string> lines = linesOf(path);
  std::ranges::transform(lines, lines.begin(), contentOf);
  const auto section = std::ranges::find_if(lines, isOurs);
  const bool hasSection = section != lines.end();

  std::vector<Setting> settings;
  for (size_t next = hasSection ? static_cast<size_t>(section - lines.begin()) + 1 : 0;
       next < lines.size();) {
    const std::string& content = lines[next++];
    const size_t line = next;
    if (content.empty()) continue;
    if (content.starts_with('[') && hasSection) break;
    if (content.starts_with('['))
      throw Error(
          "{}: line {}: unknown section {}; put options at the top, or under "
          "[tool.onnx-resize-fix]",
          path, line, content);
    const size_t equals = content.find('=');
    if (equals == std::string::npos)
      throw Error("{}: line {}: expected NAME = VALUE, such as target = \"qnn-htp\"", path, line);

    std::string key = trim_copy(content.substr(0, equals), " \t\"'");
    std::ranges::replace(key, '_', '-');
    std::string value = trim_copy(content.substr(equals + 1));
    while (value.starts_with('[') && !value.ends_with(']') && next < lines.size())
      value += lines[next++];
    if (!isValue(value))
      throw Error(
          "{}: line {}: the value of '{}' must be \"text\" in straight quotes, a number, true, "
          "false or [a, list]",
          path, line, key);
    if (const auto earlier = std::ranges::find(settings, key, &Setting::key);
        earlier != settings.end())
      throw Error("{}: line {}: '{}' is already set on line {}", path, line, key, earlier->line);
    settings.push_back({line, std::move(key), std::move(value)});
  }
  return settings;
}
