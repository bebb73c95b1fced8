#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace resize_fix {

// One line of a model in ONNX's text syntax: a node, an initializer, or the start or end of a
// graph.
struct ListedLine {
  enum class Change : uint8_t { None, Removed, Added };

  std::string text;
  // The operator, if the line is a node.
  std::string op{};
  std::vector<std::string> inputs{};
  // An initializer's only output is its name.
  std::vector<std::string> outputs{};
  Change change = Change::None;
};
using Listing = std::vector<ListedLine>;

// All the lines of both listings, in order. Those that only one of them has are marked.
Listing mergeListings(Listing before, Listing after);

}  // namespace resize_fix
