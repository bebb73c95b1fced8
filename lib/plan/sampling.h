#pragma once

#include "lib/analysis/quantization.h"
#include "lib/resize/table.h"

namespace resize_fix {

// The effect of some operations on one axis of the node's input: a row of weights for each output.
struct Sampling {
  size_t source;
  // Set while at most one Resize has acted on the axis; then there are no `rows`.
  std::optional<Table> formula;
  std::vector<Row> rows{};

  [[nodiscard]] int64_t size() const { return formula ? formula->size() : std::ssize(rows); }
  [[nodiscard]] bool isUntouched() const { return formula && formula->copies(); }
  // `scratch` holds the row if it has to be computed.
  const Row& row(int64_t output, Row& scratch) const;

  // The outputs whose rows differ by more than `tolerance`, up to `most` of them. Both Samplings
  // must have the same size.
  [[nodiscard]] Integers differences(const Sampling& other, double tolerance, size_t most) const;
  // The bounds of all outputs, for inputs within the given bounds.
  [[nodiscard]] Bounds boundsFor(const Bounds& inputs) const;
};

Bounds boundsOf(const Row& row, const Bounds& inputs);

}  // namespace resize_fix
