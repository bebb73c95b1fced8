#pragma once

#include <filesystem>

#include "lib/os/child_process.h"

namespace resize_fix {

// Someone else's program, run with no shell, no terminal and no input. A process of ours watches
// it, so that all it has started ends with it, also if this process is killed.
class Command {
 public:
  // `scratch` is a folder to remove in that case.
  Command(const std::vector<std::string>& words, const std::filesystem::path& scratch);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // Stops it, and waits until it has gone.
  ~Command() { watcher_.interrupt(); }

  struct Ending {
    // "exited with status 1". Empty for status 0.
    std::string failure;
    // The end of what it printed.
    std::string printed{};
  };
  [[nodiscard]] std::optional<Ending> endsWithin(std::chrono::milliseconds time) const;

 private:
  ChildProcess watcher_;
};

}  // namespace resize_fix
