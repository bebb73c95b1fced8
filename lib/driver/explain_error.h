#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// For an error as a backend printed it: the command to run, and the rules that may cure it.
// Nothing if it is not known to come from resampling. The errors in profiles among `targets` are
// looked at first.
std::optional<std::string> explainError(std::string_view text,
                                        const std::vector<std::string>& targets = {});

}  // namespace resize_fix
