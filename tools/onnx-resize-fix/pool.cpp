#include "tools/onnx-resize-fix/pool.h"

#include <poll.h>

#include <algorithm>
#include <map>

#include "lib/os/interrupt.h"

namespace {

using resize_fix::ChildProcess;
using Message = ChildProcess::Message;

// How far the others may run ahead of a slow model, which bounds the answers that are held.
constexpr size_t kLookahead = 1024;
// A signal that comes just before the wait does not end it.
constexpr int kLongestWaitMs = 200;

struct Worker {
  std::optional<ChildProcess> process;
  std::optional<size_t> busyWith;

  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (busyWith) process->terminate();
  }
};

}  // namespace

void runInPool(size_t count, size_t processes, const std::function<Message(size_t)>& work,
               const std::function<void(size_t, const std::optional<Message>&)>& finish) {
  // A signal ends this process only after the workers have removed their temporary files.
  const resize_fix::interrupt::Deferral deferral;
  std::vector<Worker> workers(std::min(processes, count));
  std::map<size_t, std::optional<Message>> answers;
  for (size_t started = 0, finished = 0; finished < count;) {
    std::vector<pollfd> waiting;
    for (Worker& worker : workers) {
      if (!worker.busyWith && started < std::min(count, finished + kLookahead)) {
        if (!worker.process)
          worker.process.emplace(
              [&](const Message& request) { return work(std::stoul(request[0])); });
        worker.process->send({std::to_string(started)});
        worker.busyWith = started++;
      }
      waiting.push_back({worker.busyWith ? worker.process->descriptor() : -1, POLLIN, 0});
    }
    poll(waiting.data(), waiting.size(), kLongestWaitMs);
    resize_fix::interrupt::throwIfPending();

    for (size_t i = 0; i < workers.size(); ++i) {
      if (waiting[i].revents == 0) continue;
      auto& answer = answers[*std::exchange(workers[i].busyWith, std::nullopt)];
      answer = workers[i].process->receive();
      if (!answer) workers[i].process.reset();
    }
    for (; answers.contains(finished); ++finished)
      finish(finished, answers.extract(finished).mapped());
  }
}
