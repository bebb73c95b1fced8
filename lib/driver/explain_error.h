#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace resize_fix {

// For an error as a backend printed it: the command to run, and the rules that may cure it.
// Nothing if it is not known to come from a Resize.
std::optional<std::string> explainError(std::string_view text);

}  // namespace resize_fix
