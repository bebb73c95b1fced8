#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/graph/graph.h"

namespace resize_fix {

// Converts every operator but Resize and Upsample to another opset.
//
// onnx's converter is given one node at a time. Given the model it would need the weights, drop
// metadata and functions, refuse custom operators, and change what each Resize computes.
class OpsetConversion {
 public:
  // Only plans; the graph is untouched until apply().
  OpsetConversion(Graph& graph, int opset);
  OpsetConversion(const OpsetConversion&) = delete;
  OpsetConversion& operator=(const OpsetConversion&) = delete;
  ~OpsetConversion();

  struct Obstacle {
    const Node* node;
    std::string reason;
  };
  // The first node of each operator that cannot be converted.
  [[nodiscard]] const std::vector<Obstacle>& obstacles() const { return obstacles_; }

  // Requires that there are no obstacles. Resize and Upsample nodes keep their old opset.
  void apply();

 private:
  struct Rewrite;
  void plan(const Node& node);
  void splice(const Rewrite& rewrite);

  Graph& graph_;
  int opset_;
  std::vector<Rewrite> rewrites_;
  std::vector<Obstacle> obstacles_;
};

}  // namespace resize_fix
