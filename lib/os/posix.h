#pragma once

#include "lib/os/platform.h"

// What posix.cpp needs from the file of its system.
namespace resize_fix::platform {

inline int numberOf(const Descriptor& descriptor) {
  return static_cast<int>(descriptor.number());
}

// Fails with EEXIST rather than replace a file. Fails with another error if the file system does
// not support this check.
bool renameExclusively(const std::filesystem::path& from, const std::filesystem::path& to);

// Asks for `signal` once the thread that forked this process has ended, even by SIGKILL.
void signalWhenParentDies(int signal);

// From now on, a descendant whose parent ends becomes a child of this process.
void adoptOrphans();
std::vector<int> children();

}  // namespace resize_fix::platform
