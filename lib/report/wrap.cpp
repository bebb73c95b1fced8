#include "lib/report/wrap.h"

#include "lib/gate/finding.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// Colour codes take no room, nor do the later bytes of a UTF-8 character.
size_t columnsOf(std::string_view word) {
  size_t columns = 0;
  bool isInCode = false;
  for (const char byte : word) {
    isInCode |= byte == '\x1b';
    columns += !isInCode && (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U ? 1 : 0;
    isInCode &= byte != 'm';
  }
  return columns;
}

std::string wrappedLine(std::string_view line, size_t width) {
  const std::string indent = "    ";
  std::string command;
  if (const size_t found = line.find(kBeforeCommand); found != std::string_view::npos) {
    const size_t start = found + kBeforeCommand.size();
    command = "\n" + indent + std::string(line.substr(start));
    line = line.substr(0, start - 1);
  }
  std::string text;
  size_t column = 0;
  for (bool isFirst = true; const std::string& word : split(line, ' ')) {
    const size_t needed = columnsOf(word) + (isFirst ? 0 : 1);
    if (column > indent.size() && column + needed > width) {
      text.append("\n").append(indent).append(word);
      column = indent.size() + needed - 1;
    } else {
      text.append(isFirst ? "" : " ").append(word);
      column += needed;
    }
    isFirst = false;
  }
  return text + command;
}

}  // namespace

std::string wrapped(std::string_view lines, size_t width) {
  if (width == 0) return std::string(lines);
  std::string text;
  for (const std::string& line : split(lines, '\n')) text += wrappedLine(line, width) + "\n";
  text.pop_back();
  return text;
}

}  // namespace resize_fix
