#pragma once

#include <cstddef>
#include <functional>

namespace resize_fix {

// Calls `work` on up to that many threads, this one among them. Once all have ended, throws what
// one of them threw.
void onThreads(size_t count, const std::function<void()>& work);

}  // namespace resize_fix
