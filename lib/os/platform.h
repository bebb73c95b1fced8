#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// All that is specific to Linux. Elsewhere each call declines, and callers use plain POSIX.
namespace resize_fix::platform {

// Appends a range of `from` to `to` inside the kernel. Returns the bytes copied; 0 if it cannot.
uint64_t copyRange(int from, uint64_t offset, uint64_t length, int to);

// Starts writing a file's dirty pages, so that the final sync has little left to wait for.
void startWriteback(int descriptor);

// Where an open file really is.
std::optional<std::filesystem::path> pathOf(int descriptor);

// The running program's file.
std::optional<std::filesystem::path> programPath();

// Asks for `signal` once the thread that forked this process has ended, even by SIGKILL.
void signalWhenParentDies(int signal);

// From now on, a descendant whose parent ends becomes a child of this process.
void adoptOrphans();
std::vector<int> children();

// An environment variable; empty if it is not set.
std::string variable(const char* name);

// The file name of a shared library: "libNAME.so" on Linux.
std::string libraryName(std::string_view name);

// Renames, but fails with EEXIST rather than replace a file.
bool renameToNewName(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace resize_fix::platform
