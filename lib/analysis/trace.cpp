#include "lib/analysis/trace.h"

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// Folds the node with a distinct number in each input element, to see which one reaches the output.
std::optional<Element> movedFrom(const Graph& graph, const Element& element) {
  const Node* node = element.tensor->producer;
  if (node == nullptr) return std::nullopt;
  if (node->is({"Cast", "CastLike"})) {
    const auto operand = element.operand(graph, 0);
    const bool staysFloating = operand && isFloating(graph.facts(*operand->tensor).type) &&
                               isFloating(graph.facts(*element.tensor).type);
    return staysFloating ? operand : std::nullopt;
  }
  if (!node->is({"Concat", "Gather", "Slice", "Split", "Identity", "Reshape", "Flatten", "Squeeze",
                 "Unsqueeze", "Expand", "Tile"}))
    return std::nullopt;
  InputFacts inputs = graph.inputFacts(*node);
  std::vector<Facts> numbered(std::min(inputs.size(), node->is({"Concat"}) ? SIZE_MAX : 1));
  std::vector<Element> elements;
  for (size_t input = 0; input < numbered.size(); ++input) {
    const auto count = inputs[input] != nullptr ? inputs[input]->elementCount() : std::nullopt;
    if (!count || count > limits::kFoldedElements) return std::nullopt;
    numbered[input] = {ElementType::Float, inputs[input]->shape, Terms()};
    for (size_t index = 0; index < static_cast<size_t>(*count); ++index) {
      numbered[input].values->push_back(Term::of(static_cast<double>(elements.size())));
      elements.push_back({node->input(input), index});
    }
    inputs[input] = &numbered[input];
  }
  const auto output = std::ranges::find(node->outputs, element.tensor) - node->outputs.begin();
  const auto numbers =
      graph.inference().evaluate(*node, inputs).at(static_cast<size_t>(output)).integers();
  if (!numbers || element.index >= numbers->size()) return std::nullopt;
  return elements.at(static_cast<size_t>((*numbers)[element.index]));
}

}  // namespace

Term Element::term(const Graph& graph) const {
  const auto& values = graph.facts(*tensor).values;
  return values && index < values->size() ? (*values)[index] : Term();
}

std::optional<Element> Element::operand(const Graph& graph, size_t input) const {
  const Value* read = tensor->producer->input(input);
  const auto count = read != nullptr ? graph.facts(*read).elementCount() : std::nullopt;
  if (count == 1) return Element{read, 0};
  return count && count == graph.facts(*tensor).elementCount() ? std::optional(Element{read, index})
                                                               : std::nullopt;
}

Element Element::source(const Graph& graph) const {
  constexpr int kLongestChain = 32;
  Element element = *this;
  for (int steps = 0; steps < kLongestChain; ++steps) {
    const auto earlier = movedFrom(graph, element);
    if (!earlier) break;
    element = *earlier;
  }
  return element;
}

}  // namespace resize_fix
