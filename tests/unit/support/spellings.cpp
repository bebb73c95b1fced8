#include "tests/unit/support/spellings.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <numeric>

#include "lib/analysis/schemas.h"
#include "lib/graph/operand.h"
#include "lib/resize/read.h"

namespace resize_fix::test {
namespace {

// Returns whether it has changed the node.
using Respelling = std::function<bool(Graph&, const Node&)>;

// One value of each list for each axis, and no `axes` yet. Returns the rank, or 0.
size_t rankOfFullLists(const Graph& graph, const Node& node) {
  const InputFacts inputs = graph.inputFacts(node);
  if (node.opset < 18 || !node.is({"Resize"}) || inputs.size() < 3 || !inputs[0]->shape ||
      node.findAttribute("axes") != nullptr || node.findAttribute(kPolicyAttribute) != nullptr)
    return 0;
  const auto rank = static_cast<int64_t>(inputs[0]->shape->size());
  for (size_t slot = 1; slot < inputs.size(); ++slot) {
    if (isGiven(inputs[slot]) &&
        inputs[slot]->staticShape() != Integers{slot == 1 ? 2 * rank : rank})
      return 0;
  }
  return static_cast<size_t>(rank);
}

void listAxes(Graph& graph, const Node& node, const Integers& axes, size_t rank) {
  for (size_t slot = 1; slot < node.inputs.size(); ++slot) {
    const Value* list = node.input(slot);
    if (list == nullptr || !isGiven(&graph.facts(*list))) continue;
    Integers places = axes;
    for (size_t i = 0; slot == 1 && i < axes.size(); ++i)
      places.push_back(axes[i] + static_cast<int64_t>(rank));
    const auto stored = list->overridable
                            ? graph.inference().storedFacts(*list->initializer).constant()
                        : list->isStored() ? graph.facts(*list).constant()
                                           : std::nullopt;
    Operand permuted = Operand(list).gather(places);
    if (stored) {
      Numbers values;
      for (const int64_t place : places)
        values.push_back(stored->values[static_cast<size_t>(place)]);
      const Constant constant = Constant::list(stored->type, values);
      if (list->overridable) graph.setDefault(*list, constant);
      permuted = list->overridable ? Operand(list) : Operand::constant(constant);
    }
    graph.setInput(node, slot, Operand::Writer(graph, node).write(permuted));
  }
  graph.setAttribute(node, "axes", axes);
}

Respelling withAxes(bool isReversed) {
  return [=](Graph& graph, const Node& node) {
    Integers axes(rankOfFullLists(graph, node));
    std::iota(axes.begin(), axes.end(), 0);
    if (isReversed) std::ranges::reverse(axes);
    if (!axes.empty()) listAxes(graph, node, axes, axes.size());
    return !axes.empty();
  };
}

bool withChangedAxesOnly(Graph& graph, const Node& node) {
  const size_t rank = rankOfFullLists(graph, node);
  const auto resize = rank > 0 ? readResize(graph, node) : std::nullopt;
  if (!resize || resize->bySizes || resize->changedAxes().empty() ||
      resize->changedAxes().size() == rank)
    return false;
  const std::vector<size_t> changed = resize->changedAxes();
  listAxes(graph, node, {changed.rbegin(), changed.rend()}, rank);
  return true;
}

bool withIdleAttributes(Graph& graph, const Node& node) {
  const auto kernel = node.opset >= 11 && node.is({"Resize"}) ? readKernel(node) : std::nullopt;
  if (!kernel) return false;
  if (kernel->mode != Mode::Cubic) graph.setAttribute(node, "cubic_coeff_a", -0.25F);
  if (kernel->mode != Mode::Nearest)
    graph.setAttribute(node, kRoundingAttribute, std::string("ceil"));
  if (kernel->coordinates != Coordinates::Crop)
    graph.setAttribute(node, "extrapolation_value", 7.0F);
  if (const auto resize = readResize(graph, node); resize && !resize->bySizes && node.opset >= 18)
    graph.setAttribute(node, kPolicyAttribute, std::string("not_larger"));
  return true;
}

// Whether the node means the same with only the model's opset changed. Resize does from opset 11.
bool existsAlike(const Node& node, int opset) {
  if (!node.isStandard()) return node.bodies.empty();
  if (isResize(node)) {
    const auto kernel = readKernel(node);
    return node.opset >= 11 && node.is({"Resize"}) && kernel && existsIn(*kernel, opset) &&
           existsIn(*kernel, node.opset) && node.findAttribute("axes") == nullptr &&
           node.findAttribute(kPolicyAttribute) == nullptr;
  }
  try {
    const onnx::OpSchema* schema = schemaOf(node.op(), opset);
    if (schema != nullptr) schema->Verify(*node.proto);
    return schema != nullptr && node.bodies.empty();
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

std::vector<Respelled> otherSpellingsOf(const std::string& model) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(model)) return {};
  std::vector<Respelled> spellings;
  const auto add = [&](const std::string& name, const std::function<bool(Graph&)>& change) {
    ModelFile file(proto);
    Graph graph(file, inferenceFor);
    if (!change(graph)) return;
    graph.removeDead();
    graph.commit();
    spellings.push_back({name, file.proto().SerializeAsString()});
  };
  for (const auto& entry : std::vector<std::pair<std::string, Respelling>>{
           {"with axes", withAxes(false)},
           {"with reversed axes", withAxes(true)},
           {"with only the changed axes", withChangedAxesOnly},
           {"with idle attributes", withIdleAttributes}}) {
    add(entry.first, [&](Graph& graph) {
      bool isChanged = false;
      for (const Node* node : graph.nodes())
        isChanged |= isResize(*node) && node->input(0) != nullptr && node->scope->isMain() &&
                     entry.second(graph, *node);
      return isChanged;
    });
  }
  for (const int opset : {11, 13, 18, 21}) {
    add("in opset " + std::to_string(opset), [&](Graph& graph) {
      const auto exists = [&](const Node* node) { return existsAlike(*node, opset); };
      if (graph.opset() == opset || !std::ranges::all_of(graph.nodes(), exists)) return false;
      graph.setOpset(opset);
      return true;
    });
  }
  return spellings;
}

}  // namespace resize_fix::test
