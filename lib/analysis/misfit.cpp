#include "lib/analysis/misfit.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/analysis/shape_rules.h"
#include "lib/analysis/what_if.h"
#include "lib/graph/walk.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

bool differ(const Term& first, const Term& second) {
  return first.isConstant() && second.isConstant() && !first.equals(second);
}

// Unknown where the input is absent or has no such axis.
Term dimensionOf(const InputFacts& inputs, size_t input, int64_t axis) {
  const Facts* facts = factsAt(inputs, input);
  const auto index =
      facts != nullptr && facts->shape ? resolveAxis(axis, facts->shape->size()) : std::nullopt;
  return index ? (*facts->shape)[*index] : Term();
}

bool breaksBroadcast(const InputFacts& inputs, size_t first, size_t second) {
  const Facts* facts = factsAt(inputs, second);
  const int64_t rank = facts != nullptr && facts->shape ? std::ssize(*facts->shape) : 0;
  for (int64_t axis = -rank; axis < 0; ++axis) {
    const Term mine = dimensionOf(inputs, first, axis);
    const Term theirs = dimensionOf(inputs, second, axis);
    if (differ(mine, theirs) && !mine.is(1) && !theirs.is(1)) return true;
  }
  return false;
}

bool breaksReshape(const Graph& graph, const Facts& data, const Facts& output, const Facts& shape) {
  if (!data.shape || !output.shape || !shape.values) return false;
  const auto productOf = [&](const Terms& dimensions, bool skipsInferred) {
    Term product = Term::of(1);
    for (size_t axis = 0; axis < dimensions.size(); ++axis) {
      if (!skipsInferred || !(*shape.values)[axis].is(-1))
        product = graph.symbols().multiply(product, dimensions[axis]);
    }
    return product;
  };
  if (output.shape->size() != shape.values->size()) return false;
  const Term rest =
      graph.symbols().divide(productOf(*data.shape, false), productOf(*output.shape, true));
  if (!rest.isConstant()) return false;
  const bool infers = std::ranges::any_of(*shape.values, [](const Term& t) { return t.is(-1); });
  return infers ? rest.factor != std::floor(rest.factor) : rest.factor != 1;
}

// Whether one letter stands for two dimensions. Axes are counted from either end up to an ellipsis.
bool breaksEinsum(const Node& node, const InputFacts& inputs) {
  const onnx::AttributeProto* attribute = node.findAttribute("equation");
  std::string equation = attribute != nullptr ? attribute->s() : "";
  std::erase(equation, ' ');
  std::map<char, Term> lengths;
  for (size_t input = 0;
       const std::string& letters : split(equation.substr(0, equation.find('-')), ',')) {
    for (size_t place = 0; place < letters.size(); ++place) {
      const auto axis =
          static_cast<int64_t>(place) - (place < letters.find('.') ? 0 : std::ssize(letters));
      const Term length = dimensionOf(inputs, input, axis);
      if (letters[place] != '.' && length.isConstant() && !length.is(1) &&
          differ(lengths.emplace(letters[place], length).first->second, length))
        return true;
    }
    ++input;
  }
  return false;
}

// Checks the constraints of operators that onnx's inference does not check.
bool breaksOperator(const Graph& graph, const Node& node, const InputFacts& inputs) {
  const auto number = [&](const char* name, int64_t absent) {
    const onnx::AttributeProto* found = node.findAttribute(name);
    return found != nullptr && found->has_i() ? found->i() : absent;
  };
  const Term channels = dimensionOf(inputs, 0, 1);
  if (node.is({"Conv", "ConvInteger", "QLinearConv"})) {
    Term wanted = dimensionOf(inputs, node.is({"QLinearConv"}) ? 3 : 1, 1);
    wanted.factor *= static_cast<double>(number("group", 1));
    return differ(channels, wanted);
  }
  if (node.is({"ConvTranspose", "BatchNormalization", "InstanceNormalization"}))
    return differ(channels, dimensionOf(inputs, 1, 0));
  if (node.is({"Einsum"})) return breaksEinsum(node, inputs);
  if (node.is({"Gemm"}))
    return differ(dimensionOf(inputs, 0, number("transA", 0) != 0 ? 0 : 1),
                  dimensionOf(inputs, 1, number("transB", 0) != 0 ? 1 : 0));
  if (node.is({"PRelu", "LayerNormalization"}))
    return node.opset >= 7 && breaksBroadcast(inputs, 0, 1);
  if (node.is({"SpaceToDepth"})) {
    const int64_t block = std::max<int64_t>(number("blocksize", 1), 1);
    return std::ranges::any_of(
        Terms{dimensionOf(inputs, 0, 2), dimensionOf(inputs, 0, 3)},
        [&](const Term& t) { return t.isConstant() && t.integer() % block != 0; });
  }
  if (factsAt(inputs, 1) == nullptr) return false;
  if (node.is({"Gather"})) {
    const Term size = dimensionOf(inputs, 0, number("axis", 0));
    return size.isConstant() &&
           std::ranges::any_of(inputs[1]->numbers().value_or(Numbers()), [&](double index) {
             return index >= size.factor || index < -size.factor;
           });
  }
  if (node.is({"Reshape"}))
    return breaksReshape(graph, *inputs[0], graph.facts(*node.output()), *inputs[1]);
  const std::vector<size_t> operands =
      node.isStandard() ? std::vector<size_t>() : broadcastInputs(node);
  return operands.size() == 2 && breaksBroadcast(inputs, operands[0], operands[1]);
}

// Runtimes merge the branches' symbolic dimensions too, and then reuse a buffer of the wrong shape.
bool mayDiffer(const Facts& first, const Facts& second) {
  if (!first.shape || !second.shape) return first.shape || second.shape;
  return !std::ranges::equal(*first.shape, *second.shape,
                             [](const Term& one, const Term& other) { return one.equals(other); });
}

}  // namespace

bool misfits(const Graph& graph, const Node& node) {
  if (!node.bodies.empty() || node.output() == nullptr) return false;
  const bool isContradicted = graph.facts(*node.output()).isContradicted;
  const InputFacts inputs = graph.inputFacts(node);
  return isContradicted || (factsAt(inputs, 0) != nullptr && breaksOperator(graph, node, inputs));
}

bool contradicts(const DeclaredShape& declared, const Terms& shape) {
  return !std::ranges::equal(declared, shape, [](const DeclaredLength& axis, const Term& length) {
    return axis.length.value_or(-1) < 0 || !length.isConstant() || axis.length == length.integer();
  });
}

const Node* findMisinferred(const Graph& graph, const Value& value) {
  const auto isOpen = [&](const Value& each) {
    const auto& shape = graph.facts(each).shape;
    return shape && !integersOf(*shape) && std::ranges::none_of(*shape, &Term::varies);
  };
  for (const Value* each : upstreamOf({&value}, isOpen)) {
    const Node* node = each->producer;
    if (node != nullptr && slidesWindow(*node) && isOpen(*each) && node->input(0) != nullptr &&
        graph.facts(*node->input(0)).staticShape())
      return node;
  }
  return nullptr;
}

bool hasUnlikeBranches(const Graph& graph, const Node& node) {
  if (!node.is({"If"}) || node.bodies.size() != 2) return false;
  // A runtime infers shapes from an input's default too.
  Values defaults;
  std::ranges::copy_if(graph.main().inputs, std::back_inserter(defaults), &Value::overridable);
  const WhatIf unfed(defaultsOf(graph, defaults));
  const auto& outputs = node.bodies[0]->outputs;
  const auto& others = node.bodies[1]->outputs;
  for (size_t i = 0; i < std::min(outputs.size(), others.size()); ++i) {
    if (mayDiffer(graph.facts(*outputs[i]), graph.facts(*others[i]))) return true;
  }
  return false;
}

const Node* findUnlikeBranches(const Graph& graph) {
  for (const Scope& scope : graph.scopes()) {
    const Node* node = scope.owner;
    if (node != nullptr && node->opset < 11 && hasUnlikeBranches(graph, *node)) return node;
  }
  return nullptr;
}

}  // namespace resize_fix
