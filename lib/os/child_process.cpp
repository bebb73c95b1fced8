#include "lib/os/child_process.h"

#include <cstdlib>

#include "lib/support/error.h"

namespace resize_fix {
namespace {

using Message = ChildProcess::Message;

// Calls `step` with the bytes done so far until all are. False if the other side has gone.
template <typename Step>
bool transfer(size_t length, const Step& step) {
  for (size_t done = 0; done < length;) {
    const int64_t count = step(done);
    if (count <= 0) return false;
    done += static_cast<size_t>(count);
  }
  return true;
}

bool sendBytes(const Descriptor& channel, const void* bytes, size_t length) {
  return transfer(length, [&](size_t done) {
    return platform::sendSome(channel, {static_cast<const char*>(bytes) + done, length - done});
  });
}

bool receiveBytes(const Descriptor& channel, void* bytes, size_t length) {
  return transfer(length, [&](size_t done) {
    return platform::readSome(channel, static_cast<char*>(bytes) + done, length - done);
  });
}

// The number of parts, their lengths, and then their bytes.
void sendMessage(const Descriptor& channel, const Message& message) {
  std::vector<size_t> header{message.size()};
  for (const std::string& part : message) header.push_back(part.size());
  bool open = sendBytes(channel, header.data(), header.size() * sizeof(size_t));
  for (const std::string& part : message)
    open = open && sendBytes(channel, part.data(), part.size());
}

std::optional<Message> receiveMessage(const Descriptor& channel) {
  size_t count = 0;
  if (!receiveBytes(channel, &count, sizeof count)) return std::nullopt;
  std::vector<size_t> lengths(count);
  if (!receiveBytes(channel, lengths.data(), count * sizeof(size_t))) return std::nullopt;
  Message message;
  for (const size_t length : lengths) {
    if (!receiveBytes(channel, message.emplace_back(length, '\0').data(), length))
      return std::nullopt;
  }
  return message;
}

void serveUntilClosed(const Descriptor& channel, const ChildProcess::Server& serve) {
  while (const auto request = receiveMessage(channel)) sendMessage(channel, serve(*request));
}

}  // namespace

ChildProcess::ChildProcess(const Server& serve) {
  auto child =
      platform::startChild([&](const Descriptor& channel) { serveUntilClosed(channel, serve); });
  if (!child) throw Error("cannot start a process: {}", lastSystemError());
  child_ = std::move(*child);
}

void ChildProcess::serveIfChild(const Server& serve) {
  const Descriptor channel = platform::channelToParent();
  if (!channel) return;
  serveUntilClosed(channel, serve);
  std::_Exit(0);
}

void ChildProcess::send(const Message& request) const {
  sendMessage(child_.channel, request);
}

std::optional<Message> ChildProcess::receive() const {
  return receiveMessage(child_.channel);
}

bool ChildProcess::answersWithin(std::chrono::milliseconds time) const {
  return platform::awaitAny({&child_.channel}, time).front();
}

}  // namespace resize_fix
