#pragma once

#include <string>

#include "lib/graph/constant.h"

// Removes a user's trained weights and input data from a model that will be sent to a vendor.
namespace resize_fix {

// Replaces the values with seeded noise of about the same range. Returns false, and changes
// nothing, for wide integers and booleans, which may be indices or conditions.
bool replaceWithNoise(Constant& tensor, uint64_t seed);

struct Anonymized {
  std::string bytes;
  bool hadWeights = false;
  // Whether some weights were kept, because noise cannot be generated for their type.
  bool keepsWeights = false;
};

// `model` is a serialized model without external data. Single numbers, shapes, indices, zero points
// and a Resize's parameters do not count as weights.
Anonymized withNoiseForWeights(const std::string& model);

}  // namespace resize_fix
