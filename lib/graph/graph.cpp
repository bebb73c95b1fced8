#include "lib/graph/graph.h"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>

namespace resize_fix {
namespace {

// Callers hold the index as const, so that they cannot edit it behind Graph's back.
template <typename T>
T* editable(const T* item) {
  return const_cast<T*>(item);
}

void collect(Scope& scope, std::vector<const Node*>& nodes) {
  if (scope.needsSorting) sortNodes(scope);
  for (Node* node : scope.nodes) {
    for (Scope* body : node->bodies) collect(*body, nodes);
    nodes.push_back(node);
  }
}

void fill(onnx::AttributeProto& proto, const std::string& name, const AttributeValue& value) {
  using Attribute = onnx::AttributeProto;
  proto.Clear();
  proto.set_name(name);
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    proto.set_type(Attribute::INT);
    proto.set_i(*integer);
  } else if (const auto* real = std::get_if<float>(&value)) {
    proto.set_type(Attribute::FLOAT);
    proto.set_f(*real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    proto.set_type(Attribute::STRING);
    proto.set_s(*text);
  } else if (const auto* integers = std::get_if<Integers>(&value)) {
    proto.set_type(Attribute::INTS);
    proto.mutable_ints()->Assign(integers->begin(), integers->end());
  } else {
    const auto& reals = std::get<std::vector<float>>(value);
    proto.set_type(Attribute::FLOATS);
    proto.mutable_floats()->Assign(reals.begin(), reals.end());
  }
}

bool isStandardImport(const onnx::OperatorSetIdProto& import) {
  return import.domain().empty() || import.domain() == "ai.onnx";
}

// The first IR version that a model of this opset may have.
int64_t irVersionFor(int opset) {
  constexpr auto kFirstOpsets = std::to_array({9, 10, 11, 12, 15, 19, 21, 23, 24, 25});
  return 3 + std::ranges::count_if(kFirstOpsets, [&](int first) { return opset >= first; });
}

bool isUnused(const Value* value) {
  return value == nullptr || (value->uses.empty() && value->outputOf.empty());
}

}  // namespace

Graph::Graph(ModelFile& file, ResizeRule resizeRule) : file_(file), inference_(file, resizeRule) {
  load(file, store_);
}

std::vector<const Node*> Graph::nodes() {
  std::vector<const Node*> nodes;
  for (Scope& scope : store_.scopes) {
    if (scope.owner == nullptr) collect(scope, nodes);
  }
  return nodes;
}

int Graph::opset() const {
  int64_t version = 0;
  for (const auto& import : file_.proto().opset_import()) {
    if (isStandardImport(import)) version = import.version();
  }
  return static_cast<int>(std::clamp<int64_t>(version, 0, INT32_MAX));
}

int64_t Graph::irVersion() const {
  return file_.proto().ir_version();
}

bool Graph::canHoldInitializers(const Scope& scope) const {
  // Before IR version 4 an initializer must be an input too, which only the main graph can grant.
  return scope.isMain() || (scope.graph != nullptr && file_.proto().ir_version() >= 4);
}

InputFacts Graph::inputFacts(const Node& node) {
  return inference_.inputFacts(node);
}

const Value& Graph::addConstant(const Node& anchor, std::string_view role,
                                const Constant& constant) {
  // ONNX Runtime 1.26 fails to inline a branch that is always taken if that holds a constant of 128
  // bytes or more. So such a one goes in front of the If.
  for (const Scope* inner = anchor.scope; inner != inner->root && constant.values.size() >= 16;
       inner = inner->owner->scope) {
    const Node& owner = *inner->owner;
    if (owner.is({"If"}) && owner.input(0) != nullptr && facts(*owner.input(0)).numbers())
      return addConstant(owner, role, constant);
  }
  Scope& scope = *anchor.scope;
  if (!canHoldInitializers(scope)) {
    Node& node = insert(anchor, "Constant", {}, 1);
    auto& attribute = *node.proto->add_attribute();
    attribute.set_name("value");
    attribute.set_type(onnx::AttributeProto::TENSOR);
    encode(constant, *attribute.mutable_t());
    return *node.output();
  }
  markChanged(scope);
  Value& value = store_.addValue(scope, unusedName(anchor, role));
  value.initializer = scope.graph->add_initializer();
  value.initializer->set_name(value.name);
  encode(constant, *value.initializer);
  if (file_.proto().ir_version() < 4) {
    value.inputInfo = scope.graph->add_input();
    writeValueInfo(*value.inputInfo, value.name, constant.type, constant.shape);
  }
  maybeDead_.push_back(&value);
  return value;
}

const Node& Graph::addNode(const Node& anchor, std::string_view op, const Values& inputs,
                           const Attributes& attributes) {
  Node& node = insert(anchor, op, inputs, 1);
  for (const auto& [name, value] : attributes) fill(*node.proto->add_attribute(), name, value);
  return node;
}

const Node& Graph::addNodeLike(const Node& anchor, const onnx::NodeProto& model,
                               const Values& inputs, size_t outputCount) {
  Node& node = insert(anchor, model.op_type(), inputs, outputCount);
  *node.proto->mutable_attribute() = model.attribute();
  return node;
}

void Graph::setInputs(const Node& node, const Values& inputs) {
  Node& edited = edit(node);
  for (size_t i = 0; i < edited.inputs.size(); ++i) unlink(edited, i);
  edited.inputs.clear();
  edited.useSlots.clear();
  edited.proto->clear_input();
  for (const Value* input : inputs) {
    linkInput(edited, editable(input));
    edited.proto->add_input(input != nullptr ? input->name : "");
    if (input != nullptr && input->producer != nullptr) input->scope->needsSorting = true;
  }
}

void Graph::setInput(const Node& node, size_t index, const Value* value) {
  Values inputs(node.inputs.begin(), node.inputs.end());
  inputs.resize(std::max(inputs.size(), index + 1));
  inputs[index] = value;
  setInputs(node, inputs);
}

void Graph::setOperator(const Node& node, std::string_view op) {
  edit(node).proto->set_op_type(op);
}

void Graph::setDocString(const Node& node, std::string_view text) {
  markChanged(*node.scope);
  node.proto->set_doc_string(text);
}

void Graph::rename(const Node& node) {
  markChanged(*node.scope);
  node.proto->set_name(unusedName(node, "again"));
}

void Graph::setDomain(const Node& node, const std::string& domain) {
  if (node.domain() != domain) edit(node).proto->set_domain(domain);
}

void Graph::setAttribute(const Node& node, const std::string& name, const AttributeValue& value) {
  auto& attributes = *edit(node).proto->mutable_attribute();
  const auto found = std::ranges::find(attributes, name, &onnx::AttributeProto::name);
  fill(found != attributes.end() ? *found : *attributes.Add(), name, value);
}

void Graph::copyAttributes(const Node& node, const onnx::NodeProto& from) {
  *edit(node).proto->mutable_attribute() = from.attribute();
}

void Graph::removeAttribute(const Node& node, std::string_view name) {
  for (int i = node.proto->attribute_size() - 1; i >= 0; --i) {
    if (node.proto->attribute(i).name() == name)
      edit(node).proto->mutable_attribute()->DeleteSubrange(i, 1);
  }
}

void Graph::replace(const Node& node, const Values& results) {
  Node& old = edit(node);
  for (size_t i = 0; i < results.size(); ++i) {
    Value* output = std::exchange(old.outputs[i], nullptr);
    if (output == nullptr) continue;
    Value* result = editable(results[i]);
    const bool spare = result->producer != nullptr && result->producer->added &&
                       result->producer->serial == old.serial && isUnused(result) &&
                       result->valueInfos.empty() && std::ranges::count(results, result) == 1;
    if (!spare) result = insert(old, "Identity", {result}, 1).outputs[0];

    Node& producer = *result->producer;
    const auto slot = std::ranges::find(producer.outputs, result);
    *slot = output;
    producer.proto->set_output(static_cast<int>(slot - producer.outputs.begin()), output->name);
    output->producer = &producer;
    result->removed = true;
  }
  remove(old);
}

void Graph::redirect(const Value& from, const Value& to) {
  for (const Use& use : std::vector(from.uses)) setInput(*use.node, use.input, &to);
}

void Graph::setDeclaredShape(const Value& value, const DeclaredShape& shape) {
  markChanged(*value.scope);
  for (onnx::ValueInfoProto* valueInfo : value.valueInfos) writeShape(*valueInfo, shape);
}

void Graph::setDeclaredType(const Value& value, ElementType type) {
  markChanged(*value.scope);
  const auto write = [&](onnx::ValueInfoProto* valueInfo) {
    valueInfo->mutable_type()->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(type));
  };
  std::ranges::for_each(value.valueInfos, write);
  if (value.initializer == nullptr || value.inputInfo == nullptr) return;
  write(value.inputInfo);
  inference_.forget(value);
}

void Graph::addValueInfo(const Value& value, ElementType type, const Integers& shape) {
  Scope& scope = *value.scope;
  if (scope.graph == nullptr) return;
  markChanged(scope);
  editable(&value)->valueInfos.push_back(scope.graph->add_value_info());
  writeValueInfo(*value.valueInfos.back(), value.name, type, shape);
}

void Graph::pinInput(const Value& input, const DeclaredShape& shape) {
  setDeclaredShape(input, shape);
  writeShape(*input.inputInfo, shape);
  inference_.forget(input);
}

void Graph::pinInput(const Value& input, const Constant& constant) {
  pinInput(input, declaredShapeOf(constant.shape));
  Value& value = *editable(&input);
  if (value.initializer == nullptr) value.initializer = value.scope->graph->add_initializer();
  value.initializer->Clear();
  value.initializer->set_name(value.name);
  encode(constant, *value.initializer);
  freeze(value);
}

void Graph::removeInput(const Value& input) {
  editable(&input)->removed = true;
  markChanged(*input.scope);
}

void Graph::freeze(const Value& value) {
  setOverridable(value, false);
  markChanged(*value.scope);
}

void Graph::setOverridable(const Value& value, bool overridable) {
  editable(&value)->overridable = overridable;
  maybeDead_.push_back(editable(&value));
  inference_.forget(value);
}

void Graph::setOpset(int opset) {
  const auto relabel = [&](auto& imports) {
    for (auto& import : imports) {
      if (isStandardImport(import)) import.set_version(opset);
    }
  };
  onnx::ModelProto& model = file_.proto();
  relabel(*model.mutable_opset_import());
  // In IR version 3 the initializers were inputs only in name; commit() drops those entries.
  model.set_ir_version(std::max(model.ir_version(), irVersionFor(opset)));
  for (Scope& scope : store_.scopes) {
    if (scope.function != nullptr) relabel(*scope.function->mutable_opset_import());
    markChanged(scope);
  }
}

void Graph::setOpset(const Node& node, int opset) {
  edit(node).opset = opset;
}

void Graph::keepAsLoaded(const Scope& scope) {
  editable(&scope)->wasUnsorted = false;
  markChanged(*editable(&scope));
}

void Graph::removeDead() {
  while (!maybeDead_.empty()) {
    Value& value = *maybeDead_.back();
    maybeDead_.pop_back();
    if (value.removed || !isUnused(&value)) continue;
    Node* producer = value.producer;
    if (value.initializer != nullptr && !value.overridable &&
        (value.scope->isMain() || !value.inputIndex)) {
      value.removed = true;
      markChanged(*value.scope);
    }
    // A custom operator may do more than produce its outputs.
    const bool pure =
        producer != nullptr && producer->bodies.empty() &&
        (producer->isStandard() || producer->isQuantize() || producer->isDequantize());
    if (pure && std::ranges::all_of(producer->outputs, isUnused)) remove(*producer);
  }
}

Node& Graph::edit(const Node& node) {
  markChanged(*node.scope);
  inference_.forget(node);
  return *editable(&node);
}

void Graph::markChanged(Scope& scope) {
  scope.changed = true;
  ++edits_;
}

std::string Graph::unusedName(const Node& anchor, std::string_view role) {
  const std::string& owner =
      anchor.name().empty() && anchor.output() != nullptr ? anchor.output()->name : anchor.name();
  const std::string base = fmt::format("{}_{}", owner.substr(0, 200), role);
  auto& names = anchor.scope->root->names;
  std::string name = base;
  // Starting from the count keeps this short where thousands of nodes share a name.
  for (size_t number = 2; names.contains(name);
       number = number < 64 ? number + 1 : std::max(number + 1, names.size()))
    name = fmt::format("{}_{}", base, number);
  names.insert(name);
  return name;
}

Node& Graph::insert(const Node& anchor, std::string_view op, const Values& inputs,
                    size_t outputCount) {
  auto& proto = *google::protobuf::Arena::Create<onnx::NodeProto>(file_.proto().GetArena());
  proto.set_op_type(op);
  proto.set_name(unusedName(anchor, op));
  Node& node = store_.addNode(*anchor.scope, proto, anchor.position);
  node.opset = anchor.opset;
  node.serial = anchor.serial;
  node.added = true;
  setInputs(node, inputs);
  for (size_t i = 0; i < outputCount; ++i) {
    Value& output = store_.addValue(*node.scope, unusedName(node, "out"));
    output.producer = &node;
    node.outputs.push_back(&output);
    proto.add_output(output.name);
    maybeDead_.push_back(&output);
  }
  return node;
}

void Graph::unlink(Node& node, size_t index) {
  Value* value = std::exchange(node.inputs[index], nullptr);
  if (value == nullptr) return;
  // Swapping with the last use is constant time, even for a constant that all nodes share.
  const Use last = value->uses.back();
  value->uses[node.useSlots[index]] = last;
  last.node->useSlots[last.input] = node.useSlots[index];
  value->uses.pop_back();
  maybeDead_.push_back(value);
}

void Graph::remove(Node& node) {
  markChanged(*node.scope);
  for (size_t i = 0; i < node.inputs.size(); ++i) unlink(node, i);
  for (Value* output : node.outputs) {
    if (output != nullptr) output->removed = true;
  }
  node.scope->nodes.erase(node.position);
  node.removed = true;
}

}  // namespace resize_fix
