#pragma once

#include "lib/graph/graph.h"

namespace resize_fix {

// One number in a small tensor, counted in the order in which they are stored.
struct Element {
  const Value* tensor;
  size_t index;

  [[nodiscard]] Term term(const Graph& graph) const;
  // What goes into it from this input of its elementwise producer. Nothing unless that is one
  // number, or as many as the result.
  [[nodiscard]] std::optional<Element> operand(const Graph& graph, size_t input) const;
  // Where the number was computed: upstream of all that only moves it, or casts it between floats.
  [[nodiscard]] Element source(const Graph& graph) const;
};

}  // namespace resize_fix
