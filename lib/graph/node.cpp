#include "lib/graph/node.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/support/error.h"

namespace resize_fix {
namespace {

using Attribute = onnx::AttributeProto;

const Attribute* findIn(const google::protobuf::RepeatedPtrField<Attribute>& attributes,
                        std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

bool isQuantization(const Node& node, std::string_view op) {
  return node.op() == op && (node.isStandard() || node.domain() == "com.microsoft") &&
         node.input(0) != nullptr && node.input(1) != nullptr && node.output() != nullptr;
}

void collectReaders(const Value& value, Readers& readers, std::vector<const Value*>& pending) {
  for (const Use& use : value.uses) {
    const Scope* callee = use.node->callee();
    if (callee != nullptr && use.input < callee->inputs.size()) {
      pending.push_back(callee->inputs[use.input]);
    } else {
      readers.uses.push_back(use);
    }
  }
  for (const Scope* scope : value.outputOf) {
    if (scope->function == nullptr || scope->owner == nullptr) {
      readers.returned = true;
      continue;
    }
    const auto index =
        static_cast<size_t>(std::ranges::find(scope->outputs, &value) - scope->outputs.begin());
    if (const Value* result = scope->owner->output(index)) pending.push_back(result);
  }
}

}  // namespace

const Node* Value::madeBy(std::initializer_list<std::string_view> operators) const {
  return producer != nullptr && producer->is(operators) ? producer : nullptr;
}

bool Value::isStored() const {
  return (initializer != nullptr && (!overridable || assumedFacts != nullptr)) ||
         madeBy({"Constant"}) != nullptr;
}

const std::string& Node::op() const {
  return proto->op_type();
}
const std::string& Node::domain() const {
  return proto->domain();
}
const std::string& Node::name() const {
  return proto->name();
}

bool Node::isStandard() const {
  return (domain().empty() || domain() == "ai.onnx") && callee() == nullptr;
}

bool Node::is(std::initializer_list<std::string_view> standardOperators) const {
  return std::ranges::find(standardOperators, std::string_view(op())) != standardOperators.end() &&
         isStandard();
}

bool Node::isReachable() const {
  const Scope* root = scope->root;
  while (root->owner != nullptr) root = root->owner->scope->root;
  return root->isMain();
}

bool Node::isQuantize() const {
  return isQuantization(*this, "QuantizeLinear");
}
bool Node::isDequantize() const {
  return isQuantization(*this, "DequantizeLinear");
}

const Scope* Node::callee() const {
  return !bodies.empty() && bodies.back()->function != nullptr ? bodies.back() : nullptr;
}

const Attribute* Node::findAttribute(std::string_view name) const {
  const Attribute* found = findIn(proto->attribute(), name);
  if (found == nullptr || found->ref_attr_name().empty()) return found;
  const Scope& root = *scope->root;
  if (root.function == nullptr) return nullptr;
  const Attribute* passed =
      root.owner != nullptr ? root.owner->findAttribute(found->ref_attr_name()) : nullptr;
  return passed != nullptr ? passed
                           : findIn(root.function->attribute_proto(), found->ref_attr_name());
}

std::vector<std::string> Node::attributeNames() const {
  std::vector<std::string> names;
  for (const Attribute& each : proto->attribute()) {
    if (each.ref_attr_name().empty() || findAttribute(each.name()) != nullptr)
      names.push_back(each.name());
  }
  return names;
}

template <typename T>
std::optional<T> Node::attribute(std::string_view name) const {
  const Attribute* found = findAttribute(name);
  if (found == nullptr) return std::nullopt;
  const auto expect = [&](Attribute::AttributeType type) {
    if (found->type() == type) return;
    throw Error("{}: attribute '{}' has type {}, but must be {}", place(), name,
                Attribute::AttributeType_Name(found->type()), Attribute::AttributeType_Name(type));
  };
  if constexpr (std::is_same_v<T, int64_t>) {
    expect(Attribute::INT);
    return found->i();
  } else if constexpr (std::is_same_v<T, float>) {
    expect(Attribute::FLOAT);
    return found->f();
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect(Attribute::STRING);
    return found->s();
  } else if constexpr (std::is_same_v<T, Integers>) {
    expect(Attribute::INTS);
    return T(found->ints().begin(), found->ints().end());
  } else {
    expect(Attribute::FLOATS);
    return T(found->floats().begin(), found->floats().end());
  }
}

template std::optional<int64_t> Node::attribute(std::string_view) const;
template std::optional<float> Node::attribute(std::string_view) const;
template std::optional<std::string> Node::attribute(std::string_view) const;
template std::optional<Integers> Node::attribute(std::string_view) const;
template std::optional<std::vector<float>> Node::attribute(std::string_view) const;

std::string Node::label() const {
  if (!name().empty()) return fmt::format("{} '{}'", op(), name());
  return proto->output().empty() ? op() : fmt::format("{} -> '{}'", op(), proto->output(0));
}

std::string Node::place() const {
  return label() + scope->place();
}

std::string Scope::place() const {
  if (function != nullptr) return fmt::format(" in function '{}'", original->name());
  return owner != nullptr ? fmt::format(" in {} of {}", attribute, owner->place()) : "";
}

const Value& origin(const Value& value) {
  const Value* current = &value;
  while (true) {
    const Scope& scope = *current->scope;
    const Value* next = nullptr;
    if (scope.function != nullptr && scope.owner != nullptr && current->inputIndex) {
      next = scope.owner->input(*current->inputIndex);
    } else if (const Node* call = current->producer; call != nullptr && call->callee() != nullptr) {
      const auto index =
          static_cast<size_t>(std::ranges::find(call->outputs, current) - call->outputs.begin());
      if (index < call->callee()->outputs.size()) next = call->callee()->outputs[index];
    }
    if (next == nullptr) return *current;
    current = next;
  }
}

Readers readersOf(const Value& value) {
  Readers readers;
  for (std::vector<const Value*> pending{&value}; !pending.empty();) {
    const Value* next = pending.back();
    pending.pop_back();
    collectReaders(*next, readers, pending);
  }
  return readers;
}

std::string addressOf(const Value& value) {
  const Scope& scope = *value.scope;
  if (scope.owner == nullptr)
    return scope.isMain() ? value.name : scope.function->name() + "()/" + value.name;
  const auto result =
      std::ranges::find_if(scope.owner->outputs, [](const Value* each) { return each != nullptr; });
  return (result != scope.owner->outputs.end() ? addressOf(**result) : "") + "/" + scope.attribute +
         "/" + value.name;
}

std::string describeMaker(const Value& value) {
  const Value& source = origin(value);
  if (source.producer != nullptr) return source.producer->label();
  return fmt::format("{} '{}'", source.initializer != nullptr ? "initializer" : "input",
                     source.name);
}

}  // namespace resize_fix
