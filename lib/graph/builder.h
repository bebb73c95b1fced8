#pragma once

#include <string_view>

#include "lib/graph/graph.h"

namespace resize_fix {

// Adds operators in front of one node, spelled for that node's opset.
class Builder {
 public:
  Builder(Graph& graph, const Node& anchor) : graph_(graph), anchor_(anchor) {}

  const Value* constant(const Constant& constant, std::string_view role = "const");
  const Value* integers(const Integers& values, std::string_view role = "const");
  const Value* op(std::string_view name, const Values& inputs, const Attributes& attributes = {});

  const Value* cast(const Value* input, ElementType type);
  const Value* concat(const Values& parts, size_t axis);
  const Value* gather(const Value* input, const Integers& indices, size_t axis);
  const Value* reshape(const Value* input, const Integers& shape);

  [[nodiscard]] int opset() const { return anchor_.opset; }
  [[nodiscard]] Graph& graph() const { return graph_; }
  [[nodiscard]] const Node& anchor() const { return anchor_; }

 private:
  Graph& graph_;
  const Node& anchor_;
};

}  // namespace resize_fix
