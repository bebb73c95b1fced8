#pragma once

#include "lib/os/platform.h"

namespace resize_fix {

// A copy of this process that answers requests, so that its crash is only a failed request. It ends
// when this process does.
class ChildProcess {
 public:
  using Message = std::vector<std::string>;
  using Server = std::function<Message(const Message&)>;

  // Windows has no fork. There the child does not run `serve`, but the one server that main()
  // passes to serveIfChild. Throws Error.
  explicit ChildProcess(const Server& serve);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Waits for the current request to finish.
  ~ChildProcess() { platform::dismiss(child_); }

  // Returns only if this process was not started as a child.
  static void serveIfChild(const Server& serve);

  void send(const Message& request) const;
  // Nothing if the child has died.
  [[nodiscard]] std::optional<Message> receive() const;
  // Whether the child answers, or dies, within that time.
  [[nodiscard]] bool answersWithin(std::chrono::milliseconds time) const;
  void stop(platform::Stop how) const { platform::stop(child_, how); }

  // Readable once there is an answer.
  [[nodiscard]] const Descriptor& channel() const { return child_.channel; }

 private:
  platform::Child child_;
};

}  // namespace resize_fix
