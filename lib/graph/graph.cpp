#include "lib/graph/graph.h"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace resize_fix {
namespace {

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

Graph::Graph(ModelFile& file, std::unique_ptr<Inference> (*makeInference)(const ModelFile&))
    : file_(file), inference_(makeInference(file)) {
  load(file, store_);
}

std::vector<const Node*> Graph::nodes() const {
  std::vector<const Node*> nodes;
  for (const Scope& scope : store_.scopes) {
    if (scope.owner == nullptr) collect(*editable(&scope), nodes);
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
  // Before IR version 4 an initializer must be an input too, and only the main graph can get new
  // inputs.
  return scope.isMain() || (scope.graph != nullptr && file_.proto().ir_version() >= 4);
}

bool Graph::attempt(const std::function<bool()>& edits) {
  const size_t editsBefore = edits_;
  const size_t deadBefore = maybeDead_.size();
  undos_.emplace();
  const bool keeps = edits();
  const std::vector<std::function<void()>> undos = *std::exchange(undos_, std::nullopt);
  if (keeps) return true;
  for (const auto& undo : undos | std::views::reverse) undo();
  edits_ = editsBefore;
  maybeDead_.resize(deadBefore);
  return false;
}

void Graph::onUndo(std::function<void()> undo) {
  if (undos_) undos_->push_back(std::move(undo));
}

template <typename Item>
void Graph::assign(Item& place, std::type_identity_t<Item> value) {
  onUndo([&place, old = place] { place = old; });
  place = std::move(value);
}

// The proto must not contain a subgraph, because the index points into subgraphs.
template <typename Proto>
Proto& Graph::editProto(const Proto& proto) {
  if (undos_) onUndo([&proto, old = proto] { *editable(&proto) = old; });
  return *editable(&proto);
}

const Value& Graph::addConstant(const Node& anchor, std::string_view role,
                                const Constant& constant) {
  // ONNX Runtime 1.26 fails to inline a branch that is always taken if the branch holds a constant
  // of 128 bytes or more. So such a constant is placed in front of the If.
  for (const Scope* inner = anchor.scope; inner != inner->root && constant.values.size() >= 16;
       inner = inner->owner->scope) {
    const Node& owner = *inner->owner;
    if (owner.is({"If"}) && owner.input(0) != nullptr && facts(*owner.input(0)).numbers())
      return addConstant(owner, role, constant);
  }
  Scope& scope = *anchor.scope;
  if (!canHoldInitializers(scope)) {
    // Before opset 9 a Constant node holds only floats.
    if (anchor.opset < 9 && !isFloating(constant.type)) {
      const Value& doubles =
          addConstant(anchor, role, {ElementType::Double, constant.shape, constant.values});
      return *addNode(anchor, "Cast", {&doubles}, {{"to", static_cast<int64_t>(constant.type)}})
                  .output();
    }
    Node& node = insert(anchor, "Constant", {}, 1);
    auto& attribute = *editable(node.proto)->add_attribute();
    attribute.set_name("value");
    attribute.set_type(onnx::AttributeProto::TENSOR);
    encode(constant, *attribute.mutable_t());
    return *node.output();
  }
  markChanged(scope);
  Value& value = addValue(scope, unusedName(anchor, role));
  setDefault(value, constant);
  if (file_.proto().ir_version() < 4) {
    auto& inputs = *editable(scope.graph)->mutable_input();
    writeValueInfo(*inputs.Add(), value.name, constant.type, constant.shape);
    assign(value.inputInfo, &*inputs.rbegin());
    onUndo([&inputs] { inputs.RemoveLast(); });
  }
  return value;
}

const Node& Graph::addNode(const Node& anchor, std::string_view op, const Values& inputs,
                           const Attributes& attributes, std::string_view role) {
  Node& node = insert(anchor, op, inputs, 1, role);
  for (const auto& [name, value] : attributes)
    fill(*editable(node.proto)->add_attribute(), name, value);
  return node;
}

const Node& Graph::addNodeLike(const Node& anchor, const onnx::NodeProto& model,
                               const Values& inputs, size_t outputCount) {
  Node& node = insert(anchor, model.op_type(), inputs, outputCount);
  *editable(node.proto)->mutable_attribute() = model.attribute();
  if (!model.domain().empty()) editable(node.proto)->set_domain(model.domain());
  return node;
}

void Graph::setInputs(const Node& node, const Values& inputs) {
  markChanged(*node.scope);
  onUndo([this, &node, old = Values(node.inputs.begin(), node.inputs.end())] {
    relink(*editable(&node), old);
  });
  relink(*editable(&node), inputs);
}

void Graph::setInput(const Node& node, size_t index, const Value* value) {
  Values inputs(node.inputs.begin(), node.inputs.end());
  inputs.resize(std::max(inputs.size(), index + 1));
  inputs[index] = value;
  setInputs(node, inputs);
}

void Graph::setOperator(const Node& node, std::string_view op) {
  if (node.op() != op) edit(node).set_op_type(op);
}

void Graph::setDocString(const Node& node, std::string_view text) {
  edit(node).set_doc_string(text);
}

void Graph::rename(const Node& node) {
  edit(node).set_name(unusedName(node, "again"));
}

void Graph::setDisputed(const Node& node, bool isDisputed) {
  if (node.hasDisputedShape == isDisputed) return;
  onUndo([&node] { forget(node); });
  assign(editable(&node)->hasDisputedShape, isDisputed);
  forget(node);
}

void Graph::setDomain(const Node& node, const std::string& domain) {
  if (node.domain() != domain) edit(node).set_domain(domain);
}

void Graph::setAttribute(const Node& node, const std::string& name, const AttributeValue& value) {
  auto& attributes = *edit(node).mutable_attribute();
  const auto found = std::ranges::find(attributes, name, &onnx::AttributeProto::name);
  fill(found != attributes.end() ? *found : *attributes.Add(), name, value);
}

void Graph::copyAttributes(const Node& node, const onnx::NodeProto& from) {
  *edit(node).mutable_attribute() = from.attribute();
}

void Graph::removeAttribute(const Node& node, std::string_view name) {
  for (int i = node.proto->attribute_size() - 1; i >= 0; --i) {
    if (node.proto->attribute(i).name() == name)
      edit(node).mutable_attribute()->DeleteSubrange(i, 1);
  }
}

void Graph::replace(const Node& node, const Values& results) {
  Node& old = *editable(&node);
  forget(old);
  for (size_t i = 0; i < results.size(); ++i) {
    Value* output = old.outputs[i];
    if (output == nullptr) continue;
    Value* result = editable(results[i]);
    const bool spare = result->producer != nullptr && result->producer->added &&
                       result->producer->serial == old.serial && isUnused(result) &&
                       result->valueInfos.empty() && std::ranges::count(results, result) == 1;
    if (!spare) result = insert(old, "Identity", {result}, 1).outputs[0];

    Node& producer = *result->producer;
    const auto slot = std::ranges::find(producer.outputs, result);
    edit(producer).set_output(static_cast<int>(slot - producer.outputs.begin()), output->name);
    onUndo([output] { forget({output}); });
    assign(old.outputs[i], nullptr);
    assign(*slot, output);
    assign(output->producer, &producer);
    assign(result->removed, true);
  }
  remove(old);
}

void Graph::redirect(const Value& from, const Value& to) {
  for (const Use& use : std::vector(from.uses)) setInput(*use.node, use.input, &to);
}

void Graph::setDeclaredShape(const Value& value, const DeclaredShape& shape) {
  markChanged(*value.scope);
  for (const onnx::ValueInfoProto* each : value.valueInfos) writeShape(editProto(*each), shape);
  // The facts of a custom operator's output come from its declared shape.
  if (value.cachedFacts && value.cachedFacts->record == &value) forget({&value});
}

void Graph::setDeclaredType(const Value& value, ElementType type) {
  markChanged(*value.scope);
  const auto write = [&](const onnx::ValueInfoProto* each) {
    editProto(*each).mutable_type()->mutable_tensor_type()->set_elem_type(
        static_cast<int32_t>(type));
  };
  std::ranges::for_each(value.valueInfos, write);
  if (value.initializer == nullptr || value.inputInfo == nullptr) return;
  write(value.inputInfo);
  forgetAlsoOnUndo(value);
}

void Graph::addValueInfo(const Value& value, ElementType type, const Integers& shape) {
  if (value.scope->graph == nullptr) return;
  markChanged(*value.scope);
  auto& all = *editable(value.scope->graph)->mutable_value_info();
  writeValueInfo(*all.Add(), value.name, type, shape);
  editable(&value)->valueInfos.push_back(&*all.rbegin());
  onUndo([&all, &value] {
    all.RemoveLast();
    editable(&value)->valueInfos.pop_back();
  });
}

void Graph::pinInput(const Value& input, const DeclaredShape& shape) {
  setDeclaredShape(input, shape);
  writeShape(editProto(*input.inputInfo), shape);
  forgetAlsoOnUndo(input);
}

void Graph::setDefault(const Value& input, const Constant& constant) {
  markChanged(*input.scope);
  if (input.initializer == nullptr) {
    auto& all = *editable(input.scope->graph)->mutable_initializer();
    assign(editable(&input)->initializer, all.Add());
    onUndo([&all] { all.RemoveLast(); });
  }
  onnx::TensorProto& tensor = editProto(*input.initializer);
  tensor.Clear();
  tensor.set_name(input.name);
  encode(constant, tensor);
  forgetAlsoOnUndo(input);
}

void Graph::setMetadata(const std::string& key, const std::string& text) {
  markChanged(store_.scopes.front());
  auto& entries = *file_.proto().mutable_metadata_props();
  onUndo([&entries, old = entries] { entries = old; });
  const auto found = std::ranges::find(entries, key, &onnx::StringStringEntryProto::key);
  onnx::StringStringEntryProto& entry = found != entries.end() ? *found : *entries.Add();
  entry.set_key(key);
  entry.set_value(text);
}

void Graph::removeInput(const Value& input) {
  markChanged(*input.scope);
  assign(editable(&input)->removed, true);
}

void Graph::freeze(const Value& value) {
  markChanged(*value.scope);
  assign(editable(&value)->overridable, false);
  maybeDead_.push_back(editable(&value));
  forgetAlsoOnUndo(value);
}

void Graph::setOpset(int opset) {
  const auto relabel = [&](const auto& imports) {
    for (const auto& import : imports) {
      if (isStandardImport(import)) editProto(import).set_version(opset);
    }
  };
  onnx::ModelProto& model = file_.proto();
  relabel(model.opset_import());
  // In IR version 3 the initializers were inputs only in name; commit() drops those entries.
  onUndo([&model, old = model.ir_version()] { model.set_ir_version(old); });
  model.set_ir_version(std::max(model.ir_version(), irVersionFor(opset)));
  for (Scope& scope : store_.scopes) {
    if (scope.function != nullptr) relabel(scope.function->opset_import());
    markChanged(scope);
  }
}

void Graph::setOpset(const Node& node, int opset) {
  if (node.opset == opset) return;
  markChanged(*node.scope);
  onUndo([&node] { forget(node); });
  assign(editable(&node)->opset, opset);
  forget(node);
}

void Graph::keepAsLoaded(const Scope& scope) {
  assign(editable(&scope)->wasUnsorted, false);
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

onnx::NodeProto& Graph::edit(const Node& node) {
  markChanged(*node.scope);
  onUndo([&node] { forget(node); });
  forget(node);
  return editProto(*node.proto);
}

void Graph::forgetAlsoOnUndo(const Value& value) {
  onUndo([&value] { forget({&value}); });
  forget({&value});
}

void Graph::markChanged(Scope& scope) {
  if (!scope.changed) assign(scope.changed, true);
  ++edits_;
}

std::string Graph::unusedName(const Node& anchor, std::string_view role) {
  const std::string& owner =
      anchor.name().empty() && anchor.output() != nullptr ? anchor.output()->name : anchor.name();
  const std::string base = fmt::format("{}_{}", owner.substr(0, 200), role);
  auto& names = anchor.scope->root->names;
  std::string name = base;
  // Jumping to the number of names keeps this loop short if thousands of nodes share a name.
  for (size_t number = 2; names.contains(name);
       number = number < 64 ? number + 1 : std::max(number + 1, names.size()))
    name = fmt::format("{}_{}", base, number);
  names.insert(name);
  onUndo([&names, name] { names.erase(name); });
  return name;
}

Value& Graph::addValue(Scope& scope, const std::string& name) {
  Value& value = store_.addValue(scope, name);
  onUndo([&value] { value.removed = true; });
  maybeDead_.push_back(&value);
  return value;
}

Node& Graph::insert(const Node& anchor, std::string_view op, const Values& inputs,
                    size_t outputCount, std::string_view role) {
  auto& proto = *google::protobuf::Arena::Create<onnx::NodeProto>(file_.proto().GetArena());
  proto.set_op_type(op);
  proto.set_name(unusedName(anchor, role.empty() ? op : role));
  markChanged(*anchor.scope);
  Node& node = store_.addNode(*anchor.scope, proto, anchor.position);
  onUndo([this, &node] { remove(node); });
  node.opset = anchor.opset;
  node.serial = anchor.serial;
  node.added = true;
  relink(node, inputs);
  for (size_t i = 0; i < outputCount; ++i) {
    Value& output = addValue(*node.scope, unusedName(node, "out"));
    output.producer = &node;
    node.outputs.push_back(&output);
    proto.add_output(output.name);
  }
  return node;
}

void Graph::relink(Node& node, const Values& inputs) {
  forget(node);
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    Value* value = node.inputs[index];
    if (value == nullptr) continue;
    // Swapping with the last use is constant time, even for a constant that all nodes share.
    const Use last = value->uses.back();
    value->uses[node.useSlots[index]] = last;
    last.node->useSlots[last.input] = node.useSlots[index];
    value->uses.pop_back();
    maybeDead_.push_back(value);
  }
  node.inputs.clear();
  node.useSlots.clear();
  editable(node.proto)->clear_input();
  for (const Value* input : inputs) {
    linkInput(node, editable(input));
    editable(node.proto)->add_input(input != nullptr ? input->name : "");
    if (input != nullptr && input->producer != nullptr) input->scope->needsSorting = true;
  }
}

void Graph::remove(Node& node) {
  setInputs(node, {});
  for (Value* output : node.outputs) {
    if (output != nullptr) assign(output->removed, true);
  }
  auto& nodes = node.scope->nodes;
  const auto after = nodes.erase(node.position);
  onUndo([&nodes, &node, next = after != nodes.end() ? *after : nullptr] {
    node.position = nodes.insert(next != nullptr ? next->position : nodes.end(), &node);
  });
  assign(node.removed, true);
}

}  // namespace resize_fix
