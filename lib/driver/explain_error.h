#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// Given a backend's error message, returns the command to run and the rules that may fix the error.
// Returns nothing if the error is not known to come from resampling. The errors recorded in the
// profiles among `targets` are checked first.
std::optional<std::string> explainError(std::string_view text,
                                        const std::vector<std::string>& targets = {});

}  // namespace resize_fix
