#pragma once

#include <string>
#include <vector>

namespace resize_fix::test {

struct Respelled {
  std::string name;
  std::string model;
};

// Other ways to write a serialized model that mean the same, faults included: with `axes`, with
// permuted axes, with attributes that have no effect, and in other opsets.
std::vector<Respelled> otherSpellingsOf(const std::string& model);

}  // namespace resize_fix::test
