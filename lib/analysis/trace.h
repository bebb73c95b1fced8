#pragma once

#include "lib/graph/graph.h"

namespace resize_fix {

// One element of a small tensor, identified by its flat index.
struct Element {
  const Value* tensor;
  size_t index;

  [[nodiscard]] Term term(const Graph& graph) const;
  // The element of input `input` from which an elementwise producer computes this one. Returns
  // nothing unless that input has one element, or as many as the result.
  [[nodiscard]] std::optional<Element> operand(const Graph& graph, size_t input) const;
  // The element where this number was computed. The search goes upstream through all nodes that
  // only move the number, or cast it between float types.
  [[nodiscard]] Element source(const Graph& graph) const;
};

}  // namespace resize_fix
