#pragma once

#include <functional>
#include <optional>

#include "lib/os/child_process.h"

// Calls `work` for 0 to count - 1 in forked processes, so that a crash on one model does not affect
// the others, and passes each answer to `finish` in that order. A crash gives no answer. Windows
// has no fork, and uses threads.
void runInPool(
    size_t count, size_t workers,
    const std::function<resize_fix::ChildProcess::Message(size_t)>& work,
    const std::function<void(size_t, const std::optional<resize_fix::ChildProcess::Message>&)>&
        finish);
