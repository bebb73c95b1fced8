#pragma once

#include <string>
#include <string_view>

namespace resize_fix {

// Breaks each line at spaces so that it fits a terminal, and indents what continues it. A longer
// word stays whole, and a command to copy gets a line of its own. A width of 0 changes nothing.
std::string wrapped(std::string_view lines, size_t width);

}  // namespace resize_fix
