#pragma once

#include <unordered_map>

#include "lib/gate/finding.h"
#include "lib/graph/graph.h"

namespace resize_fix {

// The model's Resize nodes, from loading to what became of them. A node in a function is listed
// once, with the lengths on which its calls agree.
class Inventory {
 public:
  explicit Inventory(const Graph& graph);

  // Takes the types and shapes of the nodes that are still there.
  void noteShapes();
  // The place in the list for each node's serial.
  [[nodiscard]] const std::unordered_map<size_t, size_t>& places() const { return places_; }
  std::vector<ResizeNode> finish(const std::vector<Finding>& findings) &&;

 private:
  const Graph& graph_;
  // For each in the list, its copy in each call.
  std::vector<std::vector<const Node*>> copies_;
  std::vector<ResizeNode> list_;
  std::unordered_map<size_t, size_t> places_;
};

}  // namespace resize_fix
