#pragma once

#include <cstddef>
#include <functional>

namespace resize_fix {

// Calls `work` on up to `count` threads, including the calling thread. Once all have ended,
// rethrows the exception of one of them, if there was any.
void onThreads(size_t count, const std::function<void()>& work);

}  // namespace resize_fix
