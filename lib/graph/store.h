#pragma once

#include <deque>

#include "lib/graph/node.h"
#include "lib/io/model_file.h"

// The parts of Graph that its own files share.
namespace resize_fix {

struct Store {
  // Deques keep addresses stable. The main graph is the first scope; callers precede callees.
  std::deque<Scope> scopes;
  std::deque<Node> nodes;
  std::deque<Value> values;
  // Some function without a Resize was not expanded, to stay within the limit.
  bool hasOpaqueCalls = false;
  std::vector<std::string> movedCasts;

  Value& addValue(Scope& scope, const std::string& name);
  Node& addNode(Scope& scope, onnx::NodeProto& proto, std::list<Node*>::iterator before);
};

// The index holds the protobuf as const, so that only the files of this folder can edit it.
template <typename T>
T* editable(const T* item) {
  return const_cast<T*>(item);
}

void linkInput(Node& node, Value* value);

// Moves each Cast of a value that only a subgraph has into that subgraph. Returns their outputs.
std::vector<std::string> moveStrayCasts(onnx::GraphProto& main);

// Indexes the model. Throws Error on cycles, duplicate names and missing inputs.
void load(ModelFile& file, Store& store);

// Orders nodes after those they depend on, moving as few as it can. Returns whether any moved.
bool sortNodes(Scope& scope);

// Writes removals, order and edited functions back to the protobuf.
void commit(ModelFile& file, Store& store);

// The newest versions that the linked onnx library supports.
int newestOpset();
int newestIrVersion();

}  // namespace resize_fix
