#include "lib/graph/stored_data.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/graph/fold.h"
#include "lib/graph/upstream.h"
#include "lib/io/model_file.h"

namespace resize_fix {
namespace {

constexpr size_t kMostTensors = 64;

const onnx::TensorProto* tensorOf(const Value& value) {
  const Node* constant = value.madeBy({"Constant"});
  const onnx::AttributeProto* attribute =
      constant != nullptr ? constant->findAttribute("value") : nullptr;
  return attribute != nullptr ? &attribute->t() : value.initializer;
}

class Computer {
 public:
  Computer(Graph& graph, int64_t mostElements) : graph_(graph), mostElements_(mostElements) {}

  // The facts of the value, with its values where they can be had.
  Facts factsOf(const Value& named) {
    const Value& value = origin(named);
    Facts facts = graph_.facts(value);
    if (facts.numbers() || value.overridable || !isDecodable(facts.type) ||
        facts.elementCount().value_or(INT64_MAX) > mostElements_ || ++computed_ > kMostTensors)
      return facts;
    if (const onnx::TensorProto* tensor = tensorOf(value)) {
      if (graph_.file().isAbsent(*tensor)) return facts;
      const Numbers numbers = decode(graph_.file().withData(*tensor)).values;
      std::ranges::transform(numbers, std::back_inserter(facts.values.emplace()), Term::of);
      return facts;
    }
    const Node* node = value.producer;
    if (node == nullptr || !isFoldable(*node) || node->outputs.size() != 1) return facts;
    std::vector<Facts> operands(node->inputs.size());
    InputFacts inputs = graph_.inputFacts(*node);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] != nullptr) inputs[i] = &(operands[i] = factsOf(*node->input(i)));
    }
    std::vector<Facts> outputs{std::move(facts)};
    foldValues(*node, inputs, outputs, graph_.inference().symbols(), mostElements_);
    return std::move(outputs[0]);
  }

 private:
  Graph& graph_;
  int64_t mostElements_;
  size_t computed_ = 0;
};

}  // namespace

bool followsFromStoredData(const Value& value) {
  const auto isComputed = [](const Value& each) {
    return each.madeBy({"Shape", "Size"}) == nullptr;
  };
  // First inputs alone show that most tensors do not, at little cost.
  const Value* first = &origin(value);
  for (size_t depth = 0; depth < kMostTensors / 4 && first->producer != nullptr &&
                         first->producer->input(0) != nullptr;
       ++depth)
    first = &origin(*first->producer->input(0));
  if (tensorOf(*first) == nullptr) return false;
  const Values upstream = upstreamOf({&value}, isComputed);
  return upstream.size() <= kMostTensors && std::ranges::all_of(upstream, [](const Value* each) {
           return each->producer != nullptr ? each->producer->bodies.empty()
                                            : each->initializer != nullptr;
         });
}

std::optional<Constant> computeFromStoredData(Graph& graph, const Value& value,
                                              int64_t mostElements) {
  return Computer(graph, mostElements).factsOf(value).constant();
}

}  // namespace resize_fix
