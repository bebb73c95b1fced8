#pragma once

#include "lib/plan/plan.h"

// How long a backend takes for a plan, on one thread. It is an estimate that ranks plans, from
// rates that `tools/dev bench steps` measures.
namespace resize_fix {

// Nanoseconds for each element that a step writes, each run of elements that it handles at once,
// and each multiplication.
struct Rate {
  double element;
  double run;
  double multiplication;
};

struct Costs {
  // For any node, however small.
  double step;
  Rate gather, slice, concat, pad;
  Rate swapLastTwo, moveAxis, transpose, depthToSpace;
  Rate elementwise, matMul, matMulFromLeft, conv, convTranspose;
  // The backend's own Resize. `doubling` is nearest by 2, for which several have a shortcut.
  Rate doubling, nearest, linear, cubic, antialias;
  // Between convolutions a backend keeps channels together. Its Resize can work on that layout,
  // while a plan has the data rearranged before and after.
  Rate changeLayout, nearestBeforeConv, linearBeforeConv, cubicBeforeConv;
};

// Each backend's file holds its costs. ONNX Runtime's also stand in for those that were not timed.
namespace measured {
extern const Costs kOnnxRuntime;
}

// In nanoseconds. A dynamic dimension counts as one that is typical of its axis.
double timeOf(const Plan& plan, const Resize& node, const Costs& costs);

// The plan's time over the node's, and how many nanoseconds it adds.
struct TimeBeside {
  double ratio;
  double added;
};
TimeBeside timeBeside(const Plan& plan, const Resize& node, const Costs& costs,
                      bool isBeforeConv = false);

// So small that the time of any plan is lost among a model's other nodes.
bool isTiny(const Resize& node);

}  // namespace resize_fix
