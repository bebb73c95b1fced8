#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/os/input_file.h"

namespace resize_fix {

// A forked copy of this process that answers requests, so that its crash is only a failed request.
// It ends when this process does.
class ChildProcess {
 public:
  using Message = std::vector<std::string>;
  using Server = std::function<Message(const Message&)>;

  // Throws Error.
  explicit ChildProcess(const Server& serve);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Waits for the request under way.
  ~ChildProcess();

  void send(const Message& request) const;
  // Nothing if the child has died.
  [[nodiscard]] std::optional<Message> receive() const;
  // Whether an answer, or its death, comes within that time.
  [[nodiscard]] bool answersWithin(std::chrono::milliseconds time) const;
  // Lets it remove its temporary files.
  void terminate() const;
  // The same, even if it ignores SIGTERM.
  void interrupt() const;
  void kill() const;

  // Readable once there is an answer.
  [[nodiscard]] int descriptor() const { return socket_.number(); }

 private:
  Descriptor socket_;
  pid_t child_ = -1;
};

}  // namespace resize_fix
