#pragma once

#include "lib/plan/plan.h"

// How long a backend takes for a plan, on one thread. It is an estimate that ranks plans, from
// rates that `tools/dev bench steps` measures.
namespace resize_fix {

// The nanoseconds per element that an operation writes, per run of elements that it handles at
// once, and per multiplication.
struct Rate {
  double element;
  double run;
  double multiplication;
};

struct Costs {
  // The fixed overhead of each node, however small the node is.
  double step;
  Rate gather, slice, concat, pad;
  Rate swapLastTwo, moveAxis, transpose, depthToSpace;
  Rate elementwise, matMul, matMulFromLeft, conv, convTranspose;
  // The rates of the backend's own Resize. `doubling` is nearest with scale 2, for which several
  // backends have a fast path.
  Rate doubling, nearest, linear, cubic, antialias;
  // Between convolutions, a backend uses a layout that keeps the channels together. Its Resize can
  // work on that layout, but a replacement needs a layout change before and after.
  Rate changeLayout, nearestBeforeConv, linearBeforeConv, cubicBeforeConv;
};

// Each backend's file holds its costs. ONNX Runtime's also stand in for those that were not timed.
namespace measured {
extern const Costs kOnnxRuntime;
}

// In nanoseconds. A dynamic dimension counts as one that is typical of its axis.
double timeOf(const Plan& plan, const Resize& node, const Costs& costs);

// The plan's time divided by the original node's time, and the nanoseconds that the plan adds.
struct TimeBeside {
  double ratio;
  double added;
};
TimeBeside timeBeside(const Plan& plan, const Resize& node, const Costs& costs,
                      bool isBeforeConv = false);

// Whether the node is so small that the time of any replacement is negligible in a whole model.
bool isTiny(const Resize& node);

}  // namespace resize_fix
