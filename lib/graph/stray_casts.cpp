// ONNX Runtime's float16 converter appends every Cast to the main graph, also those that belong
// around a node of an If or a Loop.
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <unordered_map>

#include "lib/graph/store.h"

namespace resize_fix {
namespace {

using Homes = std::unordered_map<std::string, std::vector<onnx::GraphProto*>>;

// Adds the graph to the homes of each name that it defines, and its subgraphs to theirs.
void findHomes(onnx::GraphProto& graph, Homes& homes) {
  const auto add = [&](const std::string& name) {
    auto& graphs = homes[name];
    if (std::ranges::count(graphs, &graph) == 0) graphs.push_back(&graph);
  };
  for (const auto& input : graph.input()) add(input.name());
  for (const auto& tensor : graph.initializer()) add(tensor.name());
  for (const auto& sparse : graph.sparse_initializer()) add(sparse.values().name());
  for (auto& node : *graph.mutable_node()) {
    std::ranges::for_each(node.output(), add);
    for (auto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) findHomes(*attribute.mutable_g(), homes);
    }
  }
}

bool hasSubgraph(const onnx::NodeProto& node) {
  return std::ranges::any_of(node.attribute(), &onnx::AttributeProto::has_g);
}

}  // namespace

std::vector<std::string> moveStrayCasts(onnx::GraphProto& main) {
  std::vector<std::string> moved;
  if (std::ranges::none_of(main.node(), hasSubgraph)) return moved;
  Homes homes;
  findHomes(main, homes);
  // Returns whether the node was a misplaced Cast. Both branches of an If may define its input's
  // name.
  const auto move = [&](const onnx::NodeProto& node) {
    if (node.op_type() != "Cast" || node.input_size() != 1 || node.output_size() != 1) return false;
    const std::vector<onnx::GraphProto*> graphs = homes[node.input(0)];
    if (graphs.empty() || std::ranges::count(graphs, &main) > 0) return false;
    for (onnx::GraphProto* graph : graphs) *graph->add_node() = node;
    homes[node.output(0)] = graphs;
    moved.push_back(node.output(0));
    return true;
  };
  // This repeats, because one Cast may read another that comes later in the list.
  for (size_t before = SIZE_MAX; std::exchange(before, moved.size()) != moved.size();) {
    auto& nodes = *main.mutable_node();
    nodes.erase(std::remove_if(nodes.begin(), nodes.end(), move), nodes.end());
  }
  return moved;
}

}  // namespace resize_fix
