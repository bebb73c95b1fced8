#include "lib/profiler/scrub.h"

#include <algorithm>
#include <cctype>

#include "lib/os/platform.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

bool isLetterOrDigit(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0;
}

// The runs of the text that have none of these characters.
std::vector<std::string> partsBetween(std::string text, std::string_view separators) {
  std::ranges::replace_if(
      text, [&](char each) { return separators.find(each) != std::string_view::npos; }, ' ');
  std::vector<std::string> parts = split(text, ' ');
  std::erase(parts, "");
  return parts;
}

// "board.example.com", "board.local", "10.0.0.7", "fe80::1", "12:30:59" or "board:5555". Class
// names, such as "tvm.error.InternalError", have capitals.
bool looksLikeAddress(const std::string& part) {
  const bool isNumeric = part.find_first_not_of("0123456789abcdef:.") == std::string::npos;
  const size_t port = part.rfind(':') + 1;
  const bool hasPort = port > 1 && part.size() >= port + 2 &&
                       part.find_first_not_of("0123456789.", port) == std::string::npos;
  const bool isDomain = part == lowercase(part) && (partsBetween(part, ".").size() > 2 ||
                                                    part.find(".local") != std::string::npos);
  return isDomain || hasPort || (isNumeric && std::ranges::count(part, ':') > 1);
}

bool hasWord(const std::string& text, const std::string& word) {
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !isLetterOrDigit(text[at - 1])) && !isLetterOrDigit(text[at + word.size()]))
      return true;
  }
  return false;
}

}  // namespace

Scrubber::Scrubber(const std::vector<std::string>& command) {
  const std::string host = platform::hostName();
  names_ = {host.substr(0, host.find('.')), platform::variable("USER"),
            platform::variable("USERNAME")};
  for (const std::string& word : command) {
    for (const std::string& part : partsBetween(word, word.starts_with('-') ? " @:=" : " @:"))
      names_.push_back(part.substr(part.find_last_of("/\\") + 1));
  }
  std::erase_if(names_, [](const std::string& name) { return name.size() < 2; });
  for (std::string& name : names_) name = lowercase(name);
}

bool Scrubber::isPrivate(const std::string& word) const {
  const std::string lower = lowercase(word);
  return word.find_first_of("/\\@") != std::string::npos || word.find("0x") != std::string::npos ||
         std::ranges::any_of(partsBetween(word, "()[]{}<>'\"`,;="), looksLikeAddress) ||
         std::ranges::any_of(names_, [&](const std::string& name) { return hasWord(lower, name); });
}

std::string Scrubber::scrubbed(const std::string& message) const {
  constexpr size_t kEachEnd = 140;
  constexpr std::string_view kGap = " ...";
  std::string text;
  for (const std::string& word : partsBetween(message, "\t\r\n")) {
    if (!isPrivate(word)) {
      text += " " + word;
    } else if (!text.ends_with(kGap)) {
      text += kGap;
    }
  }
  if (text.size() > 2 * kEachEnd) text.replace(kEachEnd, text.size() - 2 * kEachEnd, " ... ");
  return text.erase(0, 1);
}

}  // namespace resize_fix
