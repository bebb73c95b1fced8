#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// Spells out control characters, direction overrides and invalid UTF-8 as \xNN.
std::string printable(std::string_view untrusted);

// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> closest(std::string_view word,
                                   const std::vector<std::string>& candidates);

// "1 node", "2 nodes".
std::string counted(size_t count, std::string_view noun);

// Sixteen hexadecimal digits, the same in every build and release.
std::string hashOf(std::string_view text);

// The text as one word for this system's shell, in quotes if it needs them.
std::string shellWord(std::string_view text);

// The reverse of shellWord: splits at spaces, and handles quotes and backslashes, but expands
// nothing. Returns nothing if a quote is left open. On Windows a backslash is part of a path,
// unless a quote follows.
std::optional<std::vector<std::string>> splitWords(std::string_view text);

// Changes only ASCII letters.
std::string lowercase(std::string text);

std::vector<std::string> split(std::string_view text, char separator);

// Returns nothing unless the whole text is a number.
template <typename Number>
std::optional<Number> numberIn(const std::string& text) {
  Number number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                    : std::nullopt;
}
template <>
std::optional<double> numberIn(const std::string& text);

}  // namespace resize_fix
