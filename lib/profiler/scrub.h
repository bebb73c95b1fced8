#pragma once

#include <string>
#include <vector>

namespace resize_fix {

// Removes from a backend's messages whatever would identify the machine that ran it: paths,
// addresses, host names, the user's name and the runner's command. Times are removed too, so that
// profiles diff well.
class Scrubber {
 public:
  explicit Scrubber(const std::vector<std::string>& command);

  [[nodiscard]] std::string scrubbed(const std::string& message) const;

 private:
  [[nodiscard]] bool isPrivate(const std::string& word) const;

  // In lower case.
  std::vector<std::string> names_;
};

}  // namespace resize_fix
