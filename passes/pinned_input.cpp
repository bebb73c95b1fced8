// --input-shape and --input-value.
#include <fmt/ranges.h>

#include <cmath>
#include <deque>
#include <set>

#include "lib/analysis/misfit.h"
#include "lib/analysis/what_if.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kPinnedInput{
    .rule = Rule::PinnedInput,
    .code = "RF506",
    .name = "pinned-input",
    .severity = Severity::Note,
    .summary = "An input was given a shape or a value on request",
    .explanation = R"(
`--input-shape` sets some or all of an input's dimensions, and the declared shapes that follow from them.
`--input-value` turns a small input into a constant, so the model no longer takes it.
A dimension that is named "1" counts as 1, and is written as a number for a target that needs static shapes.)",
    .example = {.options = "--input-shape x:1,3,4,4", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

namespace {

const Value& findInput(const Graph& graph, const std::string& name, bool replacesDefault) {
  const char* option = replacesDefault ? "--input-value" : "--input-shape";
  std::vector<std::string> names;
  for (const Value* input : graph.main().inputs) {
    // The default value of an input may be replaced, but its shape cannot be pinned.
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

struct PinnedAxes {
  std::set<size_t> axes;
};

Diagnostics pinShape(const Context& context, const InputShape& pin) {
  const auto& [name, lengths] = pin;
  const Value& input = findInput(context.graph, name, false);
  const auto declared = shapeIn(*input.inputInfo);
  const std::string before = declared ? describe(*declared) : "no shape";
  if (declared && declared->size() != lengths.size())
    throw Error("--input-shape gives '{}' {} axes, but it has {}: {}", name, lengths.size(),
                declared->size(), before);
  DeclaredShape shape = declared.value_or(DeclaredShape(lengths.size()));
  auto& pinned = context.stateOf<PinnedAxes>().axes;
  for (size_t axis = 0; axis < lengths.size(); ++axis) {
    if (lengths[axis] < 0) continue;
    // A dimension that the model fixes cannot change, because constants anywhere in the model may
    // rely on it.
    if (const int64_t fixed = shape[axis].length.value_or(0); fixed > 0 && fixed != lengths[axis])
      throw Error(
          "--input-shape gives axis {} of '{}' the size {}, but the model fixes it at {}: {}", axis,
          name, lengths[axis], fixed, before);
    if (shape[axis].length != lengths[axis]) pinned.insert(axis);
    shape[axis] = {lengths[axis], ""};
  }
  if (shape == declared) return {};
  return context.flag(nullptr, Rule::PinnedInput, "input '{}' has {}", name, before)
      .fix(FixKind::Exact, "pin it to " + describe(shape), edit::DeclareShape{&input, shape})
      .mandatory();
}

// The input's shape, with the one size that it may leave dynamic made to fit `count` values.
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

Diagnostic pinValue(const Context& context, const InputValue& pin) {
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

  return context.flag(nullptr, Rule::PinnedInput, "'{}' is an input", name)
      .fix({FixKind::Exact, "make it the constant " + describe(values)},
           {edit::DeclareShape{&input, declaredShapeOf(constant.shape)},
            edit::SetDefault{&input, constant}, edit::RemoveInput{&input}})
      .mandatory();
}

}  // namespace

Diagnostics pinInputs(const Context& context) {
  Diagnostics all;
  for (const InputShape& pin : context.options.inputShapes) all += pinShape(context, pin);
  for (const InputValue& pin : context.options.inputValues) all += pinValue(context, pin);
  return all;
}

// A Shape that was computed at run time must not become a wrong constant.
Diagnostics checkPinnedShapes(const Context& context) {
  if (context.stateOf<PinnedAxes>().axes.empty()) return {};
  for (const Node* node : context.graph.nodes()) {
    const bool readsShape = node->is({"Shape", "Size"}) && node->input(0) != nullptr;
    if (const Node* window = readsShape ? findMisinferred(context.graph, *node->input(0)) : nullptr)
      throw Error(
          "at the size that --input-shape gives, ONNX Runtime's optimizer gets the output shape of "
          "{} wrong, and with it the result of {}; choose another size, or export the model "
          "without ceil_mode and auto_pad",
          window->label(), node->label());
  }
  return {};
}

// A runtime treats every named dimension as dynamic, even if the name is a number.
Diagnostics pinNumberedNames(const Context& context) {
  Diagnostics all;
  if (!context.options.targets.needsStaticShapes() || !context.resamples()) return all;
  for (const Value* input : context.graph.main().inputs) {
    const auto shape = input->initializer == nullptr ? inputShapeOf(*input) : std::nullopt;
    if (shape && shape != shapeIn(*input->inputInfo))
      all += context
                 .flag(nullptr, Rule::PinnedInput,
                       "input '{}' has a number for a dimension's name, which the target takes for "
                       "a dynamic dimension",
                       input->name)
                 .as(Severity::Error)
                 .fix(FixKind::Exact, "write it as a number", edit::DeclareShape{input, *shape});
  }
  return all;
}

// In a static model, the declared shapes of custom operators' outputs are trusted. But these shapes
// were declared for the exporter's example input, so only those that the pinned dimensions confirm
// are kept.
Diagnostics dropStaleDeclarations(const Context& context) {
  const Graph& graph = context.graph;
  const auto& axes = context.stateOf<PinnedAxes>().axes;
  if (axes.empty()) return {};
  Edits edits;
  // Once a declaration is dropped, nothing is known of what follows it.
  std::deque<WhatIf> dropped;
  for (const Node* node : graph.nodes()) {
    if (node->isStandard() || !node->bodies.empty() || node->input(0) == nullptr ||
        node->input(0)->isStored())
      continue;
    for (const Value* output : node->outputs) {
      if (output == nullptr || graph.facts(*output).record != output) continue;
      const Integers recorded = graph.facts(*output).staticShape().value();
      const Integers given = graph.facts(*node->input(0)).staticShape().value_or(Integers());
      if (given == recorded || (*axes.rbegin() == 0 && !given.empty() && given[0] == recorded[0]))
        continue;
      edits.emplace_back(edit::DeclareShape{output, DeclaredShape(recorded.size())});
      dropped.emplace_back(
          Assumptions{{output, {graph.facts(*output).type, Terms(recorded.size())}}});
    }
  }
  while (!dropped.empty()) dropped.pop_back();
  return context.flag(nullptr, Rule::PinnedInput, "").fix({FixKind::Exact, ""}, edits).silent();
}

}  // namespace resize_fix
