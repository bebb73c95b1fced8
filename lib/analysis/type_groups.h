#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// The inputs and outputs of a node to which its operator gives one element type.
struct TypeGroup {
  std::vector<size_t> inputs;
  Values outputs;
  // Of the types that a Constant can have.
  std::vector<ElementType> allowed;
};

// Those that have an input. Empty for a custom operator, and for control flow.
std::vector<TypeGroup> typeGroupsOf(const Node& node);

}  // namespace resize_fix
