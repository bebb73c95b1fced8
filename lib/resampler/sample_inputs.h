#pragma once

#include "lib/resampler/lazy_tensor.h"
#include "lib/resampler/resampler.h"
#include "lib/support/dice.h"

// Made-up inputs for a resampler, for proofs and for runs on a device.
namespace resize_fix {

// Which coordinates a sample has.
enum class Spread : uint8_t {
  // Inside and outside the image, but never near a place where the output jumps. So a device's
  // rounding cannot change much.
  AwayFromJumps,
  // Also on pixels, on borders, at ties and far outside.
  Everywhere,
  // Also NaN, infinite and huge.
  NotFinite,
};

// The node with this number for each dynamic dimension. Equal symbols must get equal numbers.
Resampler withLengths(Resampler node, const std::function<int64_t(const Term&)>& lengthOf);

// For a static node, whose stored inputs are used as they are. The data lies from 0 to 1, and the
// coordinates are rounded to `precision`. The result refers to the node.
std::vector<LazyTensor> sampleInputs(const Resampler& node, uint64_t seed, Spread spread,
                                     ElementType precision);

}  // namespace resize_fix
