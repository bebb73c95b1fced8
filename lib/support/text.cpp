#include "lib/support/text.h"

#include <absl/strings/charconv.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <numeric>
#include <utility>

#include "lib/support/system.h"

namespace resize_fix {
namespace {

bool isHarmless(char32_t point) {
  const bool control = point < 0x20 || (point >= 0x7F && point < 0xA0);
  const bool reorders =
      (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  const bool invalid = (point >= 0xD800 && point < 0xE000) || point > 0x10FFFF;
  return !control && !reorders && !invalid;
}

// The length of the character that opens `text`, or 0 if it must be escaped.
size_t harmlessPrefix(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return isHarmless(lead) ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t point = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    const auto next = static_cast<unsigned char>(byte);
    if ((next & 0xC0U) != 0x80) return 0;
    point = (point << 6U) | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  return point >= kSmallest[length] && isHarmless(point) ? length : 0;
}

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) ==
                        std::tolower(static_cast<unsigned char>(to[i - 1]));
      const size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string printable(std::string_view untrusted) {
  std::string result;
  result.reserve(untrusted.size());
  while (!untrusted.empty()) {
    const size_t length = harmlessPrefix(untrusted);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(untrusted[0]));
    result += untrusted.substr(0, length);
    untrusted.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::optional<std::string> closest(std::string_view word,
                                   const std::vector<std::string>& candidates) {
  std::optional<std::string> best;
  const size_t most = word.size() < 5 ? 1 : std::max<size_t>(2, word.size() / 3);
  size_t bestDistance = most + 1;
  for (const std::string& candidate : candidates) {
    const bool abbreviated = word.size() >= 3 && candidate.find(word) != std::string::npos;
    const size_t distance = std::min(editDistance(word, candidate),
                                     abbreviated || std::ranges::is_permutation(word, candidate)
                                         ? std::min<size_t>(most, 2)
                                         : SIZE_MAX);
    if (distance < bestDistance) {
      bestDistance = distance;
      best = candidate;
    }
  }
  return best;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string hashOf(std::string_view text) {
  // FNV-1a.
  uint64_t hash = 0xcbf29ce484222325U;
  for (const char letter : text)
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  return fmt::format("{:016x}", hash);
}

std::string shellWord(std::string_view text) {
  const auto isPlain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view(platform::kIsWindows ? "_-+./:=\\" : "_-+./:,@=").find(letter) !=
               std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) return std::string(text);
  if (platform::kIsWindows)
    return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) +
           (text.ends_with('\\') ? "\\\"" : "\"");
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::optional<std::vector<std::string>> splitWords(std::string_view text) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const bool separates = quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n');
    if (!std::exchange(inWord, !separates) && inWord) words.emplace_back();
    if (separates) continue;
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    const bool escapes = platform::kIsWindows
                             ? next == '"' && quote != '\''
                             : quote == 0 || (quote == '"' && (next == '"' || next == '\\'));
    if (letter == '\\' && next != 0 && escapes) {
      words.back() += text[++i];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

std::string lowercase(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

// Emscripten's standard library has no from_chars for double.
template <>
std::optional<double> numberIn(const std::string& text) {
  double number = 0;
  const auto [end, failure] = absl::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                    : std::nullopt;
}

}  // namespace resize_fix
