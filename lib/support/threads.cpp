#include "lib/support/threads.h"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace resize_fix {

// Not std::async, whose threads may outlive it. Under Wine, one that ends together with the
// process can turn its exit status into 0.
void onThreads(size_t count, const std::function<void()>& work) {
  std::vector<std::packaged_task<void()>> tasks(std::max<size_t>(count, 1));
  for (auto& task : tasks) task = std::packaged_task<void()>(work);
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < tasks.size())
      others.emplace_back(std::ref(tasks[others.size() + 1]));
  } catch (const std::system_error&) {
    // The threads that did start share the work.
    tasks.resize(others.size() + 1);
  }
  tasks.front()();
  for (std::thread& other : others) other.join();
  for (auto& task : tasks) task.get_future().get();
}

}  // namespace resize_fix
