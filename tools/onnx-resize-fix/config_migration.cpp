#include "tools/onnx-resize-fix/config_migration.h"

#include <fmt/ranges.h>

#include <CLI/StringTools.hpp>
#include <algorithm>
#include <optional>
#include <regex>

#include "lib/support/text.h"

namespace {

using CLI::detail::trim_copy;
using Lines = std::vector<std::string>;

// The limit of 0.1.0. It also keeps std::regex, which recurses, within the stack.
constexpr size_t kLongestValue = 4096;
constexpr const char* kHeader = "[tool.onnx-resize-fix]";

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

bool isOurHeader(const std::string& line) {
  const std::string content = contentOf(line);
  return content == kHeader || content == "[onnx-resize-fix]";
}

// Numbers become strings too, so that CLI11 reads them as it did: 013 is 11.
std::optional<std::string> migrateValue(const std::string& value) {
  static const std::string kItem = R"re(("([^"\\]|\\.)*"|'[^']*'|[-+.\w@]+))re";
  static const std::regex kOneItem(kItem);
  static const std::regex kValue(fmt::format(R"({0}|\[\s*({0}\s*,\s*)*({0}\s*)?\])", kItem));
  if (value.size() > kLongestValue || !std::regex_match(value, kValue)) return std::nullopt;
  if (value == "true" || value == "false") return value;
  Lines items;
  for (std::sregex_iterator match(value.begin(), value.end(), kOneItem), end; match != end;
       ++match) {
    std::string item = match->str();
    try {
      CLI::detail::process_quoted_string(item, '"', '\'', true);
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
    items.push_back(fmt::format("{:?}", CLI::detail::binary_escape_string(item)));
  }
  return value.starts_with('[') ? fmt::format("[{}]", fmt::join(items, ", ")) : items.front();
}

// Rewrites the setting that starts at `line`, and empties the other lines of its list.
// Returns false, and changes nothing, unless it has the syntax of 0.1.0.
bool migrateSetting(Lines::iterator line, Lines::iterator end) {
  const std::string content = contentOf(*line);
  const size_t equals = content.find('=');
  if (equals == std::string::npos) return false;
  const std::string key = trim_copy(content.substr(0, equals), " \t\"'");
  if (key.empty() || key.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_") != std::string::npos)
    return false;
  std::string value = trim_copy(content.substr(equals + 1));
  auto next = line + 1;
  while (value.starts_with('[') && !value.ends_with(']') && next != end)
    value += contentOf(*next++);
  const auto migrated = migrateValue(value);
  if (!migrated) return false;
  std::fill(line, next, "");
  *line = key + " = " + *migrated;
  return true;
}

// Empties the lines, but for our tables of models, which get the header that TOML needs.
void keepOnlyModelTables(Lines::iterator line, Lines::iterator end) {
  static const std::regex kModels(
      R"(\[\s*(tool\s*\.\s*)?"?onnx-resize-fix"?\s*\.\s*models\s*([.\]]))");
  for (bool keeps = false; line != end; ++line) {
    const std::string content = contentOf(*line).substr(0, kLongestValue);
    if (std::smatch header; content.starts_with('[')) {
      keeps = std::regex_search(content, header, kModels, std::regex_constants::match_continuous);
      if (keeps) *line = "[tool.onnx-resize-fix.models" + header.str(2) + header.suffix().str();
    }
    if (!keeps) line->clear();
  }
}

bool hasTripleQuote(const std::string& line) {
  return line.find(R"(""")") != std::string::npos || line.find("'''") != std::string::npos;
}

}  // namespace

std::string migrateConfig(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  Lines lines = resize_fix::split(text, text.find('\n') == std::string::npos ? '\r' : '\n');
  const auto header = std::ranges::find_if(lines, isOurHeader);
  const bool hasHeader = header != lines.end();

  auto line = hasHeader ? header + 1 : lines.begin();
  for (; line != lines.end(); ++line) {
    if (contentOf(*line).empty()) {
      line->clear();
    } else if (!migrateSetting(line, lines.end())) {
      break;
    }
  }
  if (hasHeader) {
    *header = kHeader;
    // 0.1.0 never read what surrounds its section. But in a file that it refused, the header may
    // be mere text inside another tool's multi-line string.
    const bool wasAccepted = line == lines.end() || contentOf(*line).starts_with('[');
    if (wasAccepted) keepOnlyModelTables(line, lines.end());
    if (wasAccepted || std::none_of(lines.begin(), header, hasTripleQuote))
      keepOnlyModelTables(lines.begin(), header);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}
