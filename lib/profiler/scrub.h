#pragma once

#include <string>
#include <vector>

namespace resize_fix {

// Takes out of a backend's messages what would show the machine that ran it: paths, addresses, the
// names of hosts and of the user, and the runner's command. Times go too, so that profiles diff
// well.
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
