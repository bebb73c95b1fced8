#include "tools/onnx-resize-fix/pool.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>

#include "lib/os/interrupt.h"
#include "lib/support/threads.h"

namespace {

using namespace resize_fix;
using Message = ChildProcess::Message;
using Work = std::function<Message(size_t)>;
using Finish = std::function<void(size_t, const std::optional<Message>&)>;

// How far the other workers may run ahead of a slow model. This limits the answers held in memory.
constexpr size_t kLookahead = 1024;
// The wait has a limit, because a signal that arrives just before it does not end it.
constexpr std::chrono::milliseconds kLongestWait(200);

struct Worker {
  std::optional<ChildProcess> process;
  std::optional<size_t> busyWith;

  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (busyWith) process->stop(platform::Stop::Terminate);
  }
};

void runInProcesses(size_t count, size_t processes, const Work& work, const Finish& finish) {
  // A signal ends this process only after the workers have removed their temporary files.
  const interrupt::Deferral deferral;
  std::vector<Worker> workers(std::min(processes, count));
  std::map<size_t, std::optional<Message>> answers;
  for (size_t started = 0, finished = 0; finished < count;) {
    std::vector<const Descriptor*> waiting;
    for (Worker& worker : workers) {
      if (!worker.busyWith && started < std::min(count, finished + kLookahead)) {
        if (!worker.process)
          worker.process.emplace(
              [&](const Message& request) { return work(std::stoul(request[0])); });
        worker.process->send({std::to_string(started)});
        worker.busyWith = started++;
      }
      waiting.push_back(worker.busyWith ? &worker.process->channel() : nullptr);
    }
    const std::vector<bool> answered = platform::awaitAny(waiting, kLongestWait);
    interrupt::throwIfPending();

    for (size_t i = 0; i < workers.size(); ++i) {
      if (!answered[i]) continue;
      auto& answer = answers[*std::exchange(workers[i].busyWith, std::nullopt)];
      answer = workers[i].process->receive();
      if (!answer) workers[i].process.reset();
    }
    for (; answers.contains(finished); ++finished)
      finish(finished, answers.extract(finished).mapped());
  }
}

void runInThreads(size_t count, size_t threads, const Work& work, const Finish& finish) {
  std::mutex mutex;
  std::condition_variable progressed;
  std::map<size_t, Message> answers;
  size_t started = 0;
  size_t finished = 0;
  bool hasFailed = false;
  const auto serve = [&] {
    // After Ctrl-C, the process ends as soon as the last writer has removed its temporary file.
    for (std::unique_lock lock(mutex); started < count && !hasFailed && !interrupt::isPending();) {
      const size_t index = started++;
      progressed.wait(lock, [&] { return index < finished + kLookahead || hasFailed; });
      if (hasFailed) return;
      lock.unlock();
      Message answer = work(index);
      lock.lock();
      answers[index] = std::move(answer);
      for (; answers.contains(finished); ++finished)
        finish(finished, answers.extract(finished).mapped());
      progressed.notify_all();
    }
  };
  onThreads(std::min(threads, count), [&] {
    try {
      serve();
    } catch (...) {
      // The others would wait for this one's answer for ever.
      const std::scoped_lock lock(mutex);
      hasFailed = true;
      progressed.notify_all();
      throw;
    }
  });
}

}  // namespace

void runInPool(size_t count, size_t workers, const Work& work, const Finish& finish) {
  (platform::kIsWindows ? runInThreads : runInProcesses)(count, workers, work, finish);
}
