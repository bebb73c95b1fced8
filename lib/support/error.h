#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace resize_fix {

// Stops the work on one model, because it cannot be read or its result cannot be written. The code
// that reports the error adds the model's path.
class Error : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace resize_fix
