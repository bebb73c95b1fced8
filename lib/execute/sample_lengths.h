#pragma once

#include <cmath>
#include <map>

#include "lib/graph/facts.h"

namespace resize_fix {

// Chooses a value for each dynamic dimension, and keeps the relations between dimensions that are
// derived from one another.
class SampleLengths {
 public:
  // With `isEven`, each size is a multiple of the model's strides.
  SampleLengths(const Symbols& symbols, size_t index, bool isEven)
      : symbols_(symbols), turn_(index), isEven_(isEven) {}

  // `wish` is the preferred value. The first call for a dimension decides its value.
  int64_t of(const Term& length, std::optional<double> wish = {}) {
    if (length.isConstant()) return length.integer();
    if (!wish) wish = static_cast<double>(7 + ++turn_ * 5 % 23);
    if (length.isUnknown()) return toInteger(*wish);
    const Derivation derivation = symbols_.derivationOf(length);
    // If the input size is not a multiple of the stride, a skip connection is no longer exactly
    // twice as large.
    const double odd =
        isEven_ ? 0
                : std::fmod(static_cast<double>(++turn_ * 7), std::ceil(1 / derivation.slope()));
    const auto root =
        roots_.try_emplace(derivation.root, std::ceil(*wish / derivation.slope()) + odd);
    return toInteger(derivation.at(root.first->second));
  }

 private:
  const Symbols& symbols_;
  size_t turn_;
  bool isEven_;
  std::map<int32_t, double> roots_;
};

}  // namespace resize_fix
