#pragma once

#include <functional>

#include "lib/graph/node.h"

namespace resize_fix {

using ValueTest = std::function<bool(const Value&)>;

// `values` and what they are computed from, through the producer of each value that `enters`
// allows, and through calls. It stops at a thousand.
Values upstreamOf(Values values, const ValueTest& enters);

// Whether shape arithmetic or Q/DQ makes it from the values of other tensors, and not from a shape.
bool isComputedFromValues(const Value& value);

// The model's small inputs, without a default, that `values` are computed from in that way.
Values inputsBehind(const Values& values);

}  // namespace resize_fix
