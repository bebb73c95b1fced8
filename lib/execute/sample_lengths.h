#pragma once

#include <cmath>
#include <map>

#include "lib/graph/facts.h"

namespace resize_fix {

// Gives each dynamic dimension a number, such that dimensions which follow from one another still
// do.
class SampleLengths {
 public:
  // With `isEven`, each size is a multiple of the model's strides.
  SampleLengths(const Symbols& symbols, size_t index, bool isEven)
      : symbols_(symbols), turn_(index), isEven_(isEven) {}

  // The first wish for a size decides it.
  int64_t of(const Term& length, std::optional<double> wish = {}) {
    if (length.isConstant()) return length.integer();
    if (!wish) wish = static_cast<double>(7 + ++turn_ * 5 % 23);
    if (length.isUnknown()) return toInteger(*wish);
    const Derivation derivation = symbols_.derivationOf(length);
    // Between multiples of the stride, a skip connection is no longer twice as long.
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
