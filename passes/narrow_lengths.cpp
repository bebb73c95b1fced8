// Computes scales and sizes in float32 again, where a converter has made their chain float16.
//
//   Cast<float>(Cast<float16>(wanted) / Cast<float16>(shape))  ->  Cast<float>(wanted) / ...
#include <algorithm>

#include "lib/analysis/chain.h"
#include "lib/analysis/fold.h"
#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "lib/resize/recover_scales.h"
#include "lib/support/limits.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kNarrowLengths{
    .rule = Rule::NarrowLengths,
    .code = "RF114",
    .name = "narrow-lengths",
    .severity = Severity::Warning,
    .summary = "Scales or sizes are computed in float16",
    .explanation = R"(
Float16 holds no odd size above 2,048, and 13 x (25/13) comes out as 24. The chain is computed in float32
again. A constant that float16 has rounded gets the value that a shape shows, or else a plain fraction that rounds to
it, such as 0.7 for 0.7002.)",
    .cures = {"Attempting to broadcast an axis by a dimension other than 1"},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] y)
<float[4] factors = {1, 1, 2, 2}> {
  shape = Shape(x)
  half = Cast<to = 10>(shape)
  twice = Cast<to = 10>(factors)
  product = Mul(half, twice)
  sizes = Cast<to = 7>(product)
  y = Resize(x, "", "", sizes)
})onnx"}};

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

  // The value in float32, or the value itself if it is not float16. A function's body cannot refer
  // to the caller's names, so each scope gets its own part of the copy.
  Operand widened(const Value& value) {
    if (const auto known = copies_.find(&value); known != copies_.end()) return known->second;
    const Value& source = origin(value);
    const bool isNarrow = isNarrowFloat(graph_.facts(value).type);
    if (isNarrow && source.isStored() && graph_.facts(source).numbers())
      return Operand::constant({ElementType::Float, graph_.facts(source).staticShape().value(),
                                recovered(source).values});
    if (std::ranges::count(chain_, &source) > 0 && source.producer != nullptr && isLink(source)) {
      if (const auto copy = copyOf(source)) return copies_[&value] = *copy;
    }
    return isNarrow ? Operand(&value).cast(ElementType::Float) : &value;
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
    return recoverRounded(graph_, site_.node, facts.numbers().value(), facts.type, areScales);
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

  // Returns nothing if nothing upstream of `source` changes.
  std::optional<Operand> copyOf(const Value& source) {
    const Node& node = *source.producer;
    std::vector<Operand> inputs;
    inputs.reserve(node.inputs.size());
    for (const Value* input : node.inputs)
      inputs.push_back(input != nullptr ? widened(*input) : Operand());
    if (node.is({"Cast"}) && isNarrowFloat(graph_.facts(source).type)) {
      const ElementType type = graph_.facts(*node.input(0)).type;
      return (type == ElementType::Float || isNarrowFloat(type)
                  ? inputs[0]
                  : inputs[0].cast(ElementType::Float))
          .at(node);
    }
    if (std::ranges::equal(inputs, node.inputs, {}, &Operand::value)) return std::nullopt;
    const auto index = std::ranges::find(node.outputs, &source) - node.outputs.begin();
    return Operand::like(node, inputs, static_cast<size_t>(index)).at(node);
  }

  const Site& site_;
  const Graph& graph_;
  const Value& parameter_;
  Values chain_;
  std::unordered_map<const Value*, Operand> copies_;
};

}  // namespace

Diagnostics checkNarrowLengths(const Site& site) {
  const Slots slots = slotsOf(site.node);
  for (const size_t slot : {slots.scales, slots.sizes}) {
    const Value* parameter = site.node.input(slot);
    if (site.hasOpenFault() || !isGiven(site.facts(slot)) || parameter->isStored()) continue;
    Widener widener(site, *parameter);
    if (const Value* rounded = widener.findRounded())
      return site
          .flag(Rule::NarrowLengths, "the {} '{}' are rounded to {} on the way, in {}",
                roleOf(slot == slots.sizes), parameter->name,
                nameOf(site.graph.facts(*rounded).type), describeMaker(*rounded))
          .fix(FixKind::Repair, "compute them in float32",
               edit::Rewire::of(site.node, slot, widener.widened(*parameter)));
  }
  return {};
}

}  // namespace resize_fix
