#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// The inputs and outputs of a node to which its operator gives one element type.
struct TypeGroup {
  std::vector<size_t> inputs;
  Values outputs;
  // The types that the operator allows, limited to those that a Constant can hold.
  std::vector<ElementType> allowed;
};

// The node's groups that contain an input. Empty for a custom operator, and for control flow.
std::vector<TypeGroup> typeGroupsOf(const Node& node);

}  // namespace resize_fix
