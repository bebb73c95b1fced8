#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace resize_fix {

// An external program, run with no shell, no terminal and no input. All processes that it has
// started end with it, even if this process is killed. Each system's source file implements this
// class.
class Command {
 public:
  // `scratch` is a folder to remove if this process is killed. That is not possible on Windows.
  Command(const std::vector<std::string>& words, const std::filesystem::path& scratch);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // Stops it, and waits until it has gone.
  ~Command();

  static constexpr size_t kPrintedKept = 4096;
  struct Ending {
    // "exited with status 1". Empty for status 0.
    std::string failure;
    // The end of what it printed.
    std::string printed{};
  };
  [[nodiscard]] std::optional<Ending> endsWithin(std::chrono::milliseconds time) const;

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace resize_fix
