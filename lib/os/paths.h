#pragma once

#include <filesystem>

namespace resize_fix {

// The folder that holds `path`; "." for a bare name.
std::filesystem::path folderOf(const std::filesystem::path& path);

// The absolute path, with links resolved in the part of it that exists.
std::filesystem::path realPathOf(const std::filesystem::path& path);

// Like realPathOf, but resolves only the folder. If `path` is a link, it keeps its own name.
std::filesystem::path realEntryOf(const std::filesystem::path& path);

}  // namespace resize_fix
