#include "lib/os/child_process.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "lib/os/interrupt.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

using Message = ChildProcess::Message;

// Calls `step` with the bytes done so far until all are. False if the other side has gone.
template <typename Step>
bool transfer(size_t length, const Step& step) {
  for (size_t done = 0; done < length;) {
    const ssize_t count = step(done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += static_cast<size_t>(count);
  }
  return true;
}

bool sendBytes(int socket, const void* bytes, size_t length) {
  return transfer(length, [&](size_t done) {
    return send(socket, static_cast<const char*>(bytes) + done, length - done, MSG_NOSIGNAL);
  });
}

bool receiveBytes(int socket, void* bytes, size_t length) {
  return transfer(length, [&](size_t done) {
    return recv(socket, static_cast<char*>(bytes) + done, length - done, 0);
  });
}

// The number of parts, their lengths, and then their bytes.
void sendMessage(int socket, const Message& message) {
  std::vector<size_t> header{message.size()};
  for (const std::string& part : message) header.push_back(part.size());
  bool open = sendBytes(socket, header.data(), header.size() * sizeof(size_t));
  for (const std::string& part : message)
    open = open && sendBytes(socket, part.data(), part.size());
}

std::optional<Message> receiveMessage(int socket) {
  size_t count = 0;
  if (!receiveBytes(socket, &count, sizeof count)) return std::nullopt;
  std::vector<size_t> lengths(count);
  if (!receiveBytes(socket, lengths.data(), count * sizeof(size_t))) return std::nullopt;
  Message message;
  for (const size_t length : lengths) {
    if (!receiveBytes(socket, message.emplace_back(length, '\0').data(), length))
      return std::nullopt;
  }
  return message;
}

// Never returns or unwinds: the frames above belong to the parent.
[[noreturn]] void serveUntilClosed(int socket, const ChildProcess::Server& serve) {
  try {
    while (const auto request = receiveMessage(socket)) sendMessage(socket, serve(*request));
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

ChildProcess::ChildProcess(const Server& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot start a process: {}", lastSystemError());
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t parent = getpid();
  child_ = fork();
  if (child_ < 0) throw Error("cannot start a process: {}", lastSystemError());
  if (child_ > 0) return;
  interrupt::startChildOf(parent);
  socket_ = Descriptor();
  serveUntilClosed(theirs.number(), serve);
}

ChildProcess::~ChildProcess() {
  // Closing would not do: younger children hold this end too.
  shutdown(socket_.number(), SHUT_RDWR);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void ChildProcess::send(const Message& request) const {
  sendMessage(socket_.number(), request);
}

std::optional<Message> ChildProcess::receive() const {
  return receiveMessage(socket_.number());
}

bool ChildProcess::answersWithin(std::chrono::milliseconds time) const {
  pollfd waiting{socket_.number(), POLLIN, 0};
  return poll(&waiting, 1, static_cast<int>(time.count())) > 0;
}

void ChildProcess::terminate() const {
  ::kill(child_, SIGTERM);
}

void ChildProcess::interrupt() const {
  ::kill(child_, SIGUSR1);
}

void ChildProcess::kill() const {
  ::kill(child_, SIGKILL);
}

}  // namespace resize_fix
