#include "lib/analysis/shape_inference.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/analysis/fold.h"
#include "lib/analysis/onnx_inference.h"
#include "lib/analysis/plain_nodes.h"
#include "lib/analysis/shape_rules.h"
#include "lib/graph/value_info.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// What must be known before `value` can be derived.
Values prerequisitesOf(const Value& value) {
  Values needed;
  const auto add = [&](const auto& values) {
    std::ranges::copy_if(values, std::back_inserter(needed), [](const Value* each) {
      return each != nullptr && !each->removed && !each->cachedFacts;
    });
  };
  if (const Node* node = value.producer) {
    add(node->inputs);
    for (const Scope* body : node->bodies) add(body->outputs);
  } else if (const Node* owner = value.scope->owner; owner != nullptr && value.inputIndex) {
    add(owner->inputs);
    add(value.scope->captured);
  }
  return needed;
}

std::optional<Integers> fixedLengths(const std::optional<DeclaredShape>& shape) {
  if (!shape) return std::nullopt;
  Integers lengths;
  for (const DeclaredLength& axis : *shape) {
    if (axis.length.value_or(0) <= 0) return std::nullopt;
    lengths.push_back(*axis.length);
  }
  return lengths;
}

// The declared shape of a custom operator's output. It is not used if the model's inputs are
// dynamic, because it may then hold only for the exporter's example input.
std::optional<Integers> recordBehindCustomOperator(const Value& value) {
  const Node* node = value.producer;
  if (node == nullptr || node->isStandard() || !node->bodies.empty() ||
      !value.scope->root->isMain())
    return std::nullopt;
  const auto isStatic = [](const Value* input) {
    return input->initializer != nullptr || fixedLengths(inputShapeOf(*input));
  };
  auto shape = fixedLengths(declaredShape(value));
  if (!shape || shape->empty() || !std::ranges::all_of(value.scope->root->inputs, isStatic))
    return std::nullopt;
  return shape;
}

}  // namespace

const Facts& ShapeInference::facts(const Value& value) {
  // This uses an explicit stack, because a long chain of nodes would overflow the call stack.
  for (Values stack; !value.cachedFacts;) {
    if (stack.empty()) stack.push_back(&value);
    const Value& top = *stack.back();
    const Values needed = top.cachedFacts ? Values() : prerequisitesOf(top);
    if (needed.empty()) {
      if (!top.cachedFacts) derive(top);
      stack.pop_back();
    }
    stack.insert(stack.end(), needed.begin(), needed.end());
  }
  return *value.cachedFacts;
}

std::vector<Facts> ShapeInference::evaluate(const Node& node, const InputFacts& inputs) {
  std::vector<Facts> outputs;
  if (node.is({"Resize", "Upsample"})) {
    outputs = {resizeRule_(node, inputs, symbols_)};
  } else if (node.is({"Constant"})) {
    outputs = {constantNodeFacts(node)};
  } else if (auto plain = inferPlainNode(node, inputs)) {
    outputs.push_back(std::move(*plain));
  } else {
    try {
      outputs = inferWithOnnx(node, inputs);
      refineShapes(node, inputs, outputs, symbols_);
      foldValues(node, inputs, outputs, symbols_);
    } catch (const Error&) {
      // The tool does not report malformed attributes of other operators.
      outputs.clear();
    }
  }
  outputs.resize(std::max<size_t>(node.outputs.size(), 1));
  return outputs;
}

Facts ShapeInference::storedFacts(const onnx::TensorProto& tensor) const {
  Facts facts{.type = static_cast<ElementType>(tensor.data_type()),
              .shape = termsOf({tensor.dims().begin(), tensor.dims().end()})};
  if (!isDecodable(facts.type) || facts.elementCount() > limits::kFoldedElements ||
      tensor.has_segment() || file_.isAbsent(tensor))
    return facts;
  return Facts::of(decode(file_.withData(tensor)));
}

void ShapeInference::derive(const Value& value) {
  if (value.assumedFacts != nullptr) {
    remember(value, {});
  } else if (value.producer != nullptr) {
    deriveNode(*value.producer);
  } else if (value.initializer != nullptr && !value.overridable) {
    remember(value, storedFacts(*value.initializer));
  } else if (value.inputIndex && value.scope->owner != nullptr) {
    bindBody(*value.scope);
  }
  if (!value.cachedFacts) remember(value, declaredFacts(value));
}

void ShapeInference::deriveNode(const Node& node) {
  std::vector<Facts> outputs =
      node.bodies.empty() ? evaluate(node, inputFacts(node)) : controlFlowOutputs(node);
  outputs.resize(node.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    // An output that is known already keeps its symbols.
    if (node.outputs[i] != nullptr && !node.outputs[i]->cachedFacts)
      remember(*node.outputs[i], std::move(outputs[i]));
  }
}

Facts ShapeInference::constantNodeFacts(const Node& node) const {
  using Attribute = onnx::AttributeProto;
  for (const std::string& name : node.attributeNames()) {
    const Attribute& value = *node.findAttribute(name);
    switch (value.type()) {
      case Attribute::TENSOR:
        return storedFacts(value.t());
      case Attribute::FLOAT:
        return Facts::of(Constant::scalar(ElementType::Float, value.f()));
      case Attribute::INT:
        return Facts::of(Constant::scalar(ElementType::Int64, static_cast<double>(value.i())));
      case Attribute::FLOATS:
        return Facts::of(
            Constant::list(ElementType::Float, {value.floats().begin(), value.floats().end()}));
      case Attribute::INTS:
        return Facts::of(Constant::integers({value.ints().begin(), value.ints().end()}));
      default:
        break;
    }
  }
  return {};
}

// Each dynamic dimension gets a symbol of its own, whatever its name: exporters give one name to
// dimensions that differ at run time.
Facts ShapeInference::declaredFacts(const Value& input) {
  if (input.inputInfo == nullptr) return {};
  Facts facts = factsOfType(input.inputInfo->type());
  if (const auto declared = inputShapeOf(input)) {
    facts.shape.emplace();
    for (const DeclaredLength& axis : *declared) {
      const bool fixed = input.scope->isMain() && axis.length.value_or(-1) >= 0;
      // Some exporters write a dynamic dimension as 0. So a 0 counts as a real size only if the
      // input has an initializer or has rank 1.
      const bool real =
          fixed && (axis.length != 0 || input.initializer != nullptr || declared->size() == 1);
      facts.shape->push_back(real ? Term::ofLength(axis.length.value_or(0))
                                  : symbols_.fresh(input.scope->isMain()));
    }
  }
  return facts;
}

// Where inference found nothing, value_info supplies the type and rank. It supplies dimensions only
// for the output of a custom operator.
void ShapeInference::remember(const Value& value, Facts facts) {
  if (value.assumedFacts != nullptr) facts = *value.assumedFacts;
  if (facts.type == ElementType::Unknown) facts.type = declaredType(value);
  if (const auto shape = facts.shape ? std::nullopt : recordBehindCustomOperator(value)) {
    facts.shape = termsOf(*shape);
    facts.record = &value;
  } else if (value.producer != nullptr && facts.record == nullptr) {
    for (const Value* input : value.producer->inputs) {
      if (input != nullptr && input->cachedFacts && input->cachedFacts->record != nullptr)
        facts.record = input->cachedFacts->record;
    }
  }
  if (!facts.shape && !facts.container) {
    // Exporters declare a scalar where they mean "unknown".
    if (const auto valueInfo = declaredShape(value); valueInfo && !valueInfo->empty())
      facts.shape = Terms(valueInfo->size());
  }
  if (facts.shape && facts.shape->size() > limits::kRank) facts.shape.reset();
  if (facts.shape) {
    for (Term& length : *facts.shape) {
      if (length.isUnknown() || !(length.factor >= 0 && length.factor <= limits::kElements))
        length = symbols_.fresh(length.varies);
    }
  }
  if (facts.elementCount() == 0) facts.values.emplace();
  if (facts.values && facts.elementCount() != std::ssize(*facts.values)) facts.values.reset();
  value.cachedFacts = std::move(facts);
}

}  // namespace resize_fix
