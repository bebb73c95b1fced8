// --input-shape and --input-value.
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "lib/gate/parameters.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

const Value& findInput(const Graph& graph, const std::string& name, bool replacesDefault) {
  const char* option = replacesDefault ? "--input-value" : "--input-shape";
  std::vector<std::string> names;
  for (const Value* input : graph.main().inputs) {
    // A default value may be replaced, but has its shape.
    if (input->initializer != nullptr && (!input->overridable || !replacesDefault)) continue;
    if (input->name != name) {
      if (input->initializer == nullptr) names.push_back("'" + input->name + "'");
    } else if (typeIn(*input->inputInfo) == ElementType::Unknown) {
      throw Error("{} names '{}', which is not a tensor", option, name);
    } else {
      return *input;
    }
  }
  throw Error("{} names '{}', but the model's inputs are {}", option, name, fmt::join(names, ", "));
}

// Returns the axes that it has made static.
std::set<size_t> pinShape(Context& context, const InputShape& pin) {
  const auto& [name, lengths] = pin;
  const Value& input = findInput(context.graph, name, false);
  const auto declared = shapeIn(*input.inputInfo);
  const std::string before = declared ? describe(*declared) : "no shape";
  if (declared && declared->size() != lengths.size())
    throw Error("--input-shape gives '{}' {} axes, but it has {}: {}", name, lengths.size(),
                declared->size(), before);
  DeclaredShape shape = declared.value_or(DeclaredShape(lengths.size()));
  std::set<size_t> pinned;
  for (size_t axis = 0; axis < lengths.size(); ++axis) {
    if (lengths[axis] < 0) continue;
    // Constants all through the model may rest on a length that it fixes.
    if (const int64_t fixed = shape[axis].length.value_or(0); fixed > 0 && fixed != lengths[axis])
      throw Error(
          "--input-shape gives axis {} of '{}' the length {}, but the model fixes it at {}: {}",
          axis, name, lengths[axis], fixed, before);
    if (shape[axis].length != lengths[axis]) pinned.insert(axis);
    shape[axis] = {lengths[axis], ""};
  }
  if (shape == declared) return pinned;
  // The option is a request, so only the note can be ignored.
  std::ignore = context.flag(nullptr, Rule::PinnedInput, "input '{}' has {}", name, before)
                    .fix(FixKind::Exact, "pin it to " + describe(shape));
  context.graph.pinInput(input, shape);
  return pinned;
}

// Behind a custom operator the records of a static model are believed. These were made for the
// exporter's example, so only those stay that the pinned lengths bear out.
void dropStaleRecords(Graph& graph, bool pinsOnlyBatch) {
  for (const Node* node : graph.nodes()) {
    if (node->isStandard() || !node->bodies.empty() || node->input(0) == nullptr ||
        node->input(0)->isStored())
      continue;
    for (const Value* output : node->outputs) {
      if (output == nullptr || graph.facts(*output).record != output) continue;
      const Integers recorded = graph.facts(*output).staticShape().value();
      const Integers given = graph.facts(*node->input(0)).staticShape().value_or(Integers());
      if (given == recorded || (pinsOnlyBatch && !given.empty() && given[0] == recorded[0]))
        continue;
      graph.setDeclaredShape(*output, DeclaredShape(recorded.size()));
      graph.inference().forget(*node);
    }
  }
}

// The input's shape, with the one length that it may leave open made to fit `count` values.
Integers shapeFor(const Value& input, const Facts& facts, int64_t count) {
  if (!facts.shape) return {count};
  Terms shape = *facts.shape;
  const auto open = std::ranges::find_if_not(shape, &Term::isConstant);
  if (open != shape.end()) {
    *open = Term::of(1);
    *open = Term::ofLength(count /
                           std::max<int64_t>(1, Facts{.shape = shape}.elementCount().value_or(1)));
  }
  if (Facts{.shape = shape}.elementCount() != count)
    throw Error("--input-value gives '{}' {}, but its shape is {}", input.name,
                counted(static_cast<size_t>(count), "value"), describe(*facts.shape));
  return integersOf(shape).value();
}

void pinValue(Context& context, const InputValue& pin) {
  const auto& [name, values] = pin;
  const Value& input = findInput(context.graph, name, true);
  const ElementType type = context.graph.facts(input).type;
  if (!isDecodable(type) || std::ssize(values) > limits::kFoldedElements)
    throw Error("--input-value takes at most {} numbers, and no {} for '{}'",
                limits::kFoldedElements, isDecodable(type) ? "more" : nameOf(type), name);
  for (const double value : values) {
    const double stored = roundedTo(type, value);
    const auto [lowest, highest] = isInteger(type) ? rangeOf(type) : std::pair(0.0, 1.0);
    const bool isWhole = stored == value && std::abs(value) < 0x1p53;
    if (isFloating(type) ? !std::isfinite(stored) : !isWhole || value < lowest || value > highest)
      throw Error("--input-value gives '{}' the value {}, which its type, {}, cannot hold", name,
                  value, nameOf(type));
  }
  const Constant constant{type, shapeFor(input, context.graph.facts(input), std::ssize(values)),
                          values};
  std::ignore = context.flag(nullptr, Rule::PinnedInput, "'{}' is an input", name)
                    .fix(FixKind::Exact, "make it the constant " + describe(values));
  context.graph.pinInput(input, constant);
}

}  // namespace

void pinInputs(Context& context) {
  std::set<size_t> axes;
  for (const InputShape& pin : context.options.inputShapes) axes.merge(pinShape(context, pin));
  for (const InputValue& pin : context.options.inputValues) pinValue(context, pin);
  if (!axes.empty()) dropStaleRecords(context.graph, *axes.rbegin() == 0);
}

}  // namespace resize_fix
