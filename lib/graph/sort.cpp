#include <algorithm>
#include <unordered_map>

#include "lib/graph/store.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// The nodes of `scope` whose outputs `node` reads, also from inside its subgraphs.
void collectProducers(const Node& node, const Scope& scope, std::vector<Node*>& producers) {
  const auto add = [&](const Value* value) {
    if (value != nullptr && value->scope == &scope && value->producer != nullptr)
      producers.push_back(value->producer);
  };
  std::ranges::for_each(node.inputs, add);
  for (const Scope* body : node.bodies) {
    if (body->function != nullptr) continue;
    std::ranges::for_each(body->outputs, add);
    for (const Node* inner : body->nodes) collectProducers(*inner, scope, producers);
  }
}

}  // namespace

bool sortNodes(Scope& scope) {
  enum class State : uint8_t { Waiting, Open, Placed };
  std::unordered_map<const Node*, State> states(scope.nodes.size());
  std::vector<Node*> order;
  // This uses an explicit stack, because a long chain of nodes would overflow the call stack.
  std::vector<Node*> stack(scope.nodes.rbegin(), scope.nodes.rend());
  std::vector<Node*> producers;
  while (!stack.empty()) {
    Node* node = stack.back();
    State& state = states[node];
    if (state != State::Waiting) {
      if (state == State::Open) order.push_back(node);
      state = State::Placed;
      stack.pop_back();
      continue;
    }
    state = State::Open;
    producers.clear();
    collectProducers(*node, scope, producers);
    for (Node* producer : producers) {
      if (states[producer] == State::Open)
        throw Error("{}: it depends on its own output, in a cycle", producer->place());
      if (states[producer] == State::Waiting) stack.push_back(producer);
    }
  }
  scope.needsSorting = false;
  if (std::ranges::equal(order, scope.nodes)) return false;
  for (Node* node : order) scope.nodes.splice(scope.nodes.end(), scope.nodes, node->position);
  return true;
}

}  // namespace resize_fix
