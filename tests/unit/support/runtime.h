#pragma once

#include <map>
#include <string>
#include <vector>

#include "lib/graph/constant.h"

namespace resize_fix::test {

// Inputs by name. One with no values gets seeded noise of that shape, as does any that is not
// named.
using Inputs = std::map<std::string, Constant>;

inline Constant shaped(Integers shape) {
  return {.shape = std::move(shape), .values = {}};
}

// Runs a serialized model in ONNX Runtime. Throws if it is refused.
std::vector<Constant> runModel(const std::string& model, const Inputs& inputs, bool optimize);

}  // namespace resize_fix::test
