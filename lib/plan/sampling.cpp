#include "lib/plan/sampling.h"

namespace resize_fix {

const Row& Sampling::row(int64_t output, Row& scratch) const {
  if (!formula) return rows[static_cast<size_t>(output)];
  formula->fill(output, scratch);
  return scratch;
}

Integers Sampling::differences(const Sampling& other, double tolerance, size_t most) const {
  Integers outputs;
  Row mine;
  Row theirs;
  int64_t output = formula && other.formula
                       ? formula->firstDifference(*other.formula, tolerance).value_or(size())
                       : 0;
  for (; output < size() && outputs.size() < most; ++output) {
    if (!(distance(row(output, mine), other.row(output, theirs)) <= tolerance))
      outputs.push_back(output);
  }
  return outputs;
}

Bounds Sampling::boundsFor(const Bounds& inputs) const {
  if (isUntouched()) return inputs;
  Bounds all;
  Row scratch;
  for (int64_t output = 0; output < size(); ++output)
    all = all.including(boundsOf(row(output, scratch), inputs));
  return all;
}

Bounds boundsOf(const Row& row, const Bounds& inputs) {
  Bounds sum;
  for (const double weight : row.weights) {
    sum.low += weight * (weight < 0 ? inputs.high : inputs.low);
    sum.high += weight * (weight < 0 ? inputs.low : inputs.high);
  }
  return sum;
}

}  // namespace resize_fix
