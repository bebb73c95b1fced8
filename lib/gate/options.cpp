#include "lib/gate/options.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// The name, and the list without its spaces and brackets.
std::pair<std::string, std::string> splitPin(std::string_view text, std::string_view option,
                                             std::string_view example) {
  // Split at the last colon, because TensorFlow's names contain a colon too.
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0)
    throw Error("{} '{}' must look like NAME:{}", option, text, example);
  std::string list(text.substr(colon + 1));
  std::erase_if(list, [](char letter) {
    return std::string_view(" []()").find(letter) != std::string_view::npos;
  });
  return {std::string(text.substr(0, colon)), list};
}

bool leavesDynamic(const std::string& part) {
  const auto first = static_cast<unsigned char>(part[0]);
  return part == "?" || part == "-1" || first == '_' || first >= 0x80 || std::isalpha(first) != 0;
}

}  // namespace

InputShape InputShape::parse(std::string_view text) {
  auto [name, lengths] = splitPin(text, "--input-shape", "1,3,640,640");
  if (lengths.find_first_not_of("0123456789x?-") == std::string::npos)
    std::ranges::replace(lengths, 'x', ',');
  InputShape shape{name, {}};
  for (const std::string& part : split(lengths, ',')) {
    const int64_t length = numberIn<int64_t>(part).value_or(0);
    if (!leavesDynamic(part) && (length < 1 || length > limits::kLength))
      throw Error(
          "--input-shape '{}': '{}' is not a size; write a positive whole number for each axis, or "
          "a name, ? or -1 to leave it dynamic",
          text, part);
    shape.lengths.push_back(leavesDynamic(part) ? -1 : length);
  }
  return shape;
}

InputValue InputValue::parse(std::string_view text) {
  const auto [name, list] = splitPin(text, "--input-value", "0.25");
  InputValue input{name, {}};
  if (list.empty()) return input;
  for (const std::string& part : split(lowercase(list), ',')) {
    auto value = numberIn<double>(part);
    if (part == "true" || part == "false") value = part == "true" ? 1 : 0;
    if (!value || !std::isfinite(*value))
      throw Error("--input-value '{}': '{}' is not a number", text, part);
    input.values.push_back(*value);
  }
  return input;
}

}  // namespace resize_fix
