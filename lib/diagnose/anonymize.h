#pragma once

#include <string>

#include "lib/graph/constant.h"

// Takes what a user has trained or fed out of a model that is to go to a vendor.
namespace resize_fix {

// Seeded noise, in about the range of the values. Returns false, and changes
// nothing, for wide integers and booleans, which may be indices or conditions.
bool replaceWithNoise(Constant& tensor, uint64_t seed);

struct Anonymized {
  std::string bytes;
  bool hadWeights = false;
  // Some are of a type that noise cannot be made of.
  bool keepsWeights = false;
};

// Of a serialized model that holds its own data. Single numbers, shapes, indices, zero points and a
// Resize's parameters are no weights.
Anonymized withNoiseForWeights(const std::string& model);

}  // namespace resize_fix
