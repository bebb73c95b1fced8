#pragma once

#include "lib/graph/graph.h"

namespace resize_fix {

// The overridable initializers that `values` are computed from by shape arithmetic or Q/DQ.
Values overridablesBehind(Graph& graph, const Values& values);

// The overridable initializers that decide the shape of `value`.
Values overridablesShaping(const Value& value);

// While it lives, these initializers count as constants, to see what their defaults would give.
class AssumeDefaults {
 public:
  AssumeDefaults(Graph& graph, Values initializers);
  AssumeDefaults(const AssumeDefaults&) = delete;
  AssumeDefaults& operator=(const AssumeDefaults&) = delete;
  ~AssumeDefaults();

 private:
  Graph& graph_;
  Values initializers_;
};

}  // namespace resize_fix
