#pragma once

#include "lib/analysis/interval.h"
#include "lib/graph/graph.h"

namespace resize_fix {

struct Recovered {
  Numbers values;
  // Some value is only the simplest that fits, with nothing to confirm it.
  bool guessed = false;
  std::string evidence;
};

// One value for each interval. `areScales` lets declared and neighbouring shapes decide.
Recovered recover(const Graph& graph, const Node& node, const std::vector<Interval>& intervals,
                  bool areScales);

// What float16 or bfloat16 numbers were before they were rounded: what a shape shows, or else a
// fraction as plain as 7/10 or 1/3 that rounds to the float16. Others stay as they are.
Recovered recoverRounded(const Graph& graph, const Node& node, const Numbers& numbers,
                         ElementType type, bool areScales);

}  // namespace resize_fix
