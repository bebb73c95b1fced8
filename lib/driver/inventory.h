#pragma once

#include <map>
#include <unordered_map>

#include "lib/gate/context.h"

namespace resize_fix {

// The model's Resize nodes and resamplers, from loading to what became of them. A node in a
// function is listed once, with the dimensions on which its calls agree.
class Inventory {
 public:
  explicit Inventory(const Context& context);

  // Records the types and shapes of the nodes that still exist.
  void noteShapes();
  // Maps each node's serial number to its index in the list.
  [[nodiscard]] const std::unordered_map<size_t, size_t>& places() const { return places_; }
  std::vector<ResizeNode> finish(const std::vector<Finding>& findings) &&;

 private:
  // `ordinal` is the node's index among the Resize nodes and resamplers in one call of a function.
  void add(const Node& node, ResizeNode entry, size_t ordinal);

  const Graph& graph_;
  // For each node in the list, its copy in each call of its function.
  std::vector<std::vector<const Node*>> copies_;
  std::vector<ResizeNode> list_;
  std::unordered_map<size_t, size_t> places_;
  // Maps a function, as it was written, and an ordinal to the index in the list.
  std::map<std::pair<const void*, size_t>, size_t> firsts_;
};

}  // namespace resize_fix
