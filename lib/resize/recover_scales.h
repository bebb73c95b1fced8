#pragma once

#include "lib/analysis/interval.h"
#include "lib/graph/graph.h"

namespace resize_fix {

struct Recovered {
  Numbers values;
  // At least one value is a guess: it is the simplest that fits, and nothing confirms it.
  bool guessed = false;
  std::string evidence;
};

// Chooses one value in each interval. With `areScales`, declared shapes and the shapes of
// neighbouring tensors may decide the choice.
Recovered recover(const Graph& graph, const Node& node, const std::vector<Interval>& intervals,
                  bool areScales);

// Recovers what float16 or bfloat16 numbers were before they were rounded. Each becomes the value
// that a shape implies, or else a simple fraction such as 7/10 or 1/3 that rounds to the float16.
// Other numbers stay as they are.
Recovered recoverRounded(const Graph& graph, const Node& node, const Numbers& numbers,
                         ElementType type, bool areScales);

}  // namespace resize_fix
