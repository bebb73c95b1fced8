#pragma once

#include <set>
#include <string>
#include <vector>

#include "lib/graph/graph.h"

namespace resize_fix {

struct Draft;

// Converts every operator but Resize and Upsample to another opset.
//
// A node is converted only across the operator revisions that steps.cpp lists as safe, and the
// result must fit the new opset's schema. onnx's own converter is not used, because it relabels
// nodes whose meaning changed.
class OpsetConversion {
 public:
  // Only plans; the graph is untouched until apply(). The nodes in `replaced` are left out.
  OpsetConversion(const Graph& graph, int opset,
                  const std::unordered_set<const Node*>& replaced = {});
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
  void apply(Graph& graph) const;

 private:
  void plan(const Node& node);
  void checkSchema(const Draft& draft);
  void write(Graph& graph, const Draft& draft) const;

  const Graph& graph_;
  int opset_;
  // Every type in the model, as schemas name it. A value of unknown type may have any of them.
  std::set<std::string> types_;
  std::vector<Draft> drafts_;
  // Constant nodes that the new opset cannot express. They become initializers.
  std::vector<std::pair<const Node*, Constant>> constants_;
  std::vector<Obstacle> obstacles_;
};

}  // namespace resize_fix
