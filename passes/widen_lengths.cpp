// Computes scales and sizes in float32 again, where a converter has made their chain float16.
//
//   Cast<float>(Cast<float16>(wanted) / Cast<float16>(shape))  ->  Cast<float>(wanted) / ...
#include <algorithm>

#include "lib/analysis/fold.h"
#include "lib/analysis/upstream.h"
#include "lib/gate/parameters.h"
#include "lib/graph/builder.h"
#include "lib/resize/read.h"
#include "lib/resize/recover_scales.h"
#include "lib/support/limits.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// Copies the chain, since other nodes may read parts of it as float16.
class Widener {
 public:
  Widener(const Site& site, const Value& parameter)
      : site_(site),
        graph_(site.graph),
        parameter_(origin(parameter)),
        chain_(upstreamOf({&parameter}, [&](const Value& value) { return isLink(value); })) {}

  // The first value that float16 may have rounded.
  [[nodiscard]] const Value* findRounded() const {
    const auto found =
        std::ranges::find_if(chain_, [&](const Value* each) { return isRounded(*each); });
    return found != chain_.end() ? *found : nullptr;
  }

  // A function's argument is no name in its body, so each scope gets its own part of the copy.
  const Value* widened(const Value& value, const Node& reader) {
    if (const auto known = copies_.find(&value); known != copies_.end()) return known->second;
    const Value* copy = &value;
    const Value& source = origin(value);
    const bool isNarrow = isNarrowFloat(graph_.facts(value).type);
    if (isNarrow && source.isStored() && graph_.facts(source).numbers()) {
      Constant constant = graph_.facts(source).constant().value();
      constant.values = recovered(source).values;
      constant.type = ElementType::Float;
      return Builder(graph_, reader).constant(constant);
    }
    if (std::ranges::count(chain_, &source) > 0 && source.producer != nullptr && isLink(source))
      copy = copyOf(source, value);
    if (isNarrowFloat(graph_.facts(*copy).type))
      return Builder(graph_, reader).cast(copy, ElementType::Float);
    return copies_[&value] = copy;
  }

 private:
  [[nodiscard]] bool isLink(const Value& value) const {
    const Node& node = *value.producer;
    return isComputedFromValues(value) && isFoldable(node) && !node.is({"ConstantOfShape"}) &&
           node.scope->root == site_.node.scope->root &&
           graph_.facts(value).elementCount().value_or(INT64_MAX) <= limits::kFoldedElements;
  }

  [[nodiscard]] Recovered recovered(const Value& stored) const {
    const Node* cast = parameter_.madeBy({"Cast"});
    const bool areScales = cast != nullptr && &origin(*cast->input(0)) == &stored &&
                           isFloating(graph_.facts(parameter_).type);
    const Facts facts = graph_.facts(stored);
    return recoverRounded(site_, facts.numbers().value(), facts.type, areScales);
  }

  [[nodiscard]] bool isRounded(const Value& value) const {
    if (!isNarrowFloat(graph_.facts(value).type)) return false;
    const auto numbers = graph_.facts(value).numbers();
    if (value.isStored()) return numbers && recovered(value).values != *numbers;
    if (value.producer == nullptr || !isLink(value) || !isElementwise(*value.producer))
      return false;
    // Arithmetic is folded only where it is exact.
    return !numbers || (value.producer->is({"Cast", "CastLike"}) &&
                        graph_.facts(*value.producer->input(0)).numbers() != numbers);
  }

  // Gives back `value` if nothing in front of it changes.
  const Value* copyOf(const Value& source, const Value& value) {
    const Node& node = *source.producer;
    Values inputs;
    for (const Value* input : node.inputs)
      inputs.push_back(input != nullptr ? widened(*input, node) : nullptr);
    if (node.is({"Cast"}) && isNarrowFloat(graph_.facts(source).type))
      return graph_.facts(*inputs[0]).type == ElementType::Float
                 ? inputs[0]
                 : Builder(graph_, node).cast(inputs[0], ElementType::Float);
    if (std::ranges::equal(inputs, node.inputs)) return &value;
    const auto index = std::ranges::find(node.outputs, &source) - node.outputs.begin();
    return graph_.addNodeLike(node, *node.proto, inputs, node.outputs.size())
        .output(static_cast<size_t>(index));
  }

  const Site& site_;
  Graph& graph_;
  const Value& parameter_;
  Values chain_;
  std::unordered_map<const Value*, const Value*> copies_;
};

}  // namespace

void widenLengths(const Site& site) {
  const Slots slots = slotsOf(site.node);
  for (const size_t slot : {slots.scales, slots.sizes}) {
    const Value* parameter = site.node.input(slot);
    if (site.context.hasOpenFault(site.node) || !isGiven(site.facts(slot)) || parameter->isStored())
      continue;
    Widener widener(site, *parameter);
    const Value* rounded = widener.findRounded();
    if (rounded != nullptr &&
        site.flag(Rule::NarrowLengths, "its {} '{}' are rounded to {} on the way, in {}",
                  slot == slots.sizes ? "sizes" : "scales", parameter->name,
                  nameOf(site.graph.facts(*rounded).type), describeMaker(*rounded))
            .fix(FixKind::Repair, "compute them in float32"))
      site.graph.setInput(site.node, slot, widener.widened(*parameter, site.node));
  }
}

}  // namespace resize_fix
