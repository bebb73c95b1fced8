#pragma once

#include <functional>

#include "lib/graph/node.h"

// The one way to search a graph from a value. It is bounded, so that a search from each node of a
// model takes linear time in all.
namespace resize_fix {

constexpr size_t kLongestWalk = 1000;

// `starts`, and what `next` gives for each value that is reached: each value once, the nearest
// first, and at most `limit` of them.
Values walk(const Values& starts, const std::function<Values(const Value&)>& next,
            size_t limit = kLongestWalk);

// `starts` and what they are computed from, through function calls, and through the producer of
// each value that `enters` allows.
Values upstreamOf(Values starts, const std::function<bool(const Value&)>& enters,
                  size_t limit = kLongestWalk);
// Like upstreamOf, but follows only each node's first input. The last value returned is the source
// of the data.
Values sourcesOf(const Value& start, const std::function<bool(const Value&)>& enters, size_t limit);

// `starts` and what is computed from them, through function calls, out of subgraphs, and through
// each use that `enters` allows.
Values downstreamOf(const Values& starts, const std::function<bool(const Use&)>& enters,
                    size_t limit = kLongestWalk);

}  // namespace resize_fix
