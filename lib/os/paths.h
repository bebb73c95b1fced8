#pragma once

#include <filesystem>

namespace resize_fix {

// The folder that holds `path`; "." for a bare name.
std::filesystem::path folderOf(const std::filesystem::path& path);

// Absolute, and through no link, as far as it exists.
std::filesystem::path realPathOf(const std::filesystem::path& path);

// The same for its folder alone: a link keeps its own name.
std::filesystem::path realEntryOf(const std::filesystem::path& path);

}  // namespace resize_fix
