#pragma once

#include <optional>
#include <string_view>

#include "lib/os/input_file.h"

namespace resize_fix {

// For a file that did not parse: what it is instead, and what to do about it.
std::optional<std::string_view> describeForeignFile(const InputFile& file);

}  // namespace resize_fix
