#pragma once

#include "lib/graph/graph.h"
#include "lib/graph/walk.h"

// The small tensors that scales, sizes and shapes are computed from.
namespace resize_fix {

// Whether shape arithmetic or Q/DQ computes `value` from the contents of other tensors, and not
// from a shape.
bool isComputedFromValues(const Value& value);

// `values`, and all that they are computed from in that way.
inline Values chainOf(const Values& values) {
  return upstreamOf(values, isComputedFromValues);
}

// The model's small inputs without a default in that chain.
Values inputsBehind(const Values& values);
// The overridable initializers in that chain.
Values overridablesBehind(const Graph& graph, const Values& values);

// The int64 tensors that may decide the shape of `value`: dimensions, axes and pads.
Values integersShaping(const Graph& graph, const Value& value);

}  // namespace resize_fix
