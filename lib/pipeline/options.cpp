#include "lib/pipeline/options.h"

#include <algorithm>
#include <charconv>

#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"

namespace resize_fix {

InputShape InputShape::parse(std::string_view text) {
  // The last colon, because TensorFlow's names have one too.
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0)
    throw Error("--input-shape '{}' must look like NAME:1,3,640,640", text);
  InputShape shape{std::string(text.substr(0, colon)), {}};
  std::string lengths(text.substr(colon + 1));
  std::erase_if(lengths, [](char letter) {
    return std::string_view(" []()").find(letter) != std::string_view::npos;
  });
  if (lengths.find_first_not_of("0123456789x") == std::string::npos)
    std::ranges::replace(lengths, 'x', ',');
  for (const std::string& part : split(lengths, ',')) {
    int64_t length = 0;
    const auto [end, failure] = std::from_chars(part.data(), part.data() + part.size(), length);
    if (failure != std::errc() || end != part.data() + part.size() || length < 1 ||
        length > limits::kLength)
      throw Error(
          "--input-shape '{}': '{}' is not a length; write a positive whole number for each axis",
          text, part);
    shape.lengths.push_back(length);
  }
  return shape;
}

}  // namespace resize_fix
