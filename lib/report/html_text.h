#pragma once

#include <fmt/format.h>

#include "lib/support/text.h"

namespace resize_fix {

// Text from a model, made safe for HTML and SVG.
inline std::string escaped(std::string_view untrusted) {
  std::string text;
  for (const char letter : printable(untrusted)) {
    const bool isMarkup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    text += isMarkup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return text;
}

}  // namespace resize_fix
