#include "lib/resize/confirm.h"

namespace resize_fix {

bool contradicts(const Evidence& evidence, const Resize& reading) {
  for (size_t axis = 0; axis < reading.rank(); ++axis) {
    const Term length = reading.outputLength(axis);
    const auto expected = length.isConstant() ? evidence.fixedLength(axis) : std::nullopt;
    if (expected && !expected->length.equals(length)) return true;
  }
  return false;
}

std::optional<std::string> confirmation(const Evidence& evidence, const Resize& reading) {
  if (!reading.isRunnable() || reading.rank() != evidence.rank() || contradicts(evidence, reading))
    return std::nullopt;
  std::optional<std::string> source;
  const std::vector<size_t> changed = reading.changedAxes();
  for (size_t axis = 0; axis < reading.rank(); ++axis) {
    if (!changed.empty() && reading.keeps(axis)) continue;
    const Term length = reading.outputLength(axis);
    std::optional<Expectation> expected = evidence.fixedLength(axis);
    for (const Expectation& each : evidence.neighbours(axis)) {
      if (!length.isConstant() && each.length.equals(length)) expected = each;
    }
    if (!expected || !expected->length.equals(length)) return std::nullopt;
    source = expected->source;
  }
  return source;
}

}  // namespace resize_fix
