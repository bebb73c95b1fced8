#include "lib/opset/conversion.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <map>

#include "lib/analysis/onnx_inference.h"
#include "lib/analysis/schemas.h"
#include "lib/opset/steps.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

using onnx::OpSchema;
using Formals = std::vector<OpSchema::FormalParameter>;

// As schemas write it, such as "seq(tensor(float))". Empty if it is not known.
std::string schemaName(const onnx::TypeProto& type) {
  const auto around = [](const char* kind, const std::string& inner) {
    return inner.empty() ? "" : fmt::format("{}({})", kind, inner);
  };
  if (type.has_sequence_type()) return around("seq", schemaName(type.sequence_type().elem_type()));
  if (type.has_optional_type())
    return around("optional", schemaName(type.optional_type().elem_type()));
  const int element = type.tensor_type().elem_type();
  if (!onnx::TensorProto::DataType_IsValid(element)) return fmt::format("type {}", element);
  return around("tensor", element == 0 ? "" : lowercase(onnx::TensorProto::DataType_Name(element)));
}

std::string schemaName(const Facts& facts) {
  return schemaName(typeOfFacts({.type = facts.type, .container = facts.container}));
}

bool allows(const OpSchema::FormalParameter& formal, const std::string& type) {
  return std::ranges::any_of(formal.GetTypes(), [&](const auto* each) { return *each == type; });
}

}  // namespace

OpsetConversion::OpsetConversion(const Graph& graph, int opset,
                                 const std::unordered_set<const Node*>& replaced)
    : graph_(graph), opset_(opset) {
  for (const Scope& scope : graph.scopes()) {
    for (const Value* value : scope.values) {
      if (!value->removed) types_.insert(schemaName(graph.facts(*value)));
    }
  }
  std::set<std::string> stopped;

  for (const Node* node : graph.nodes()) {
    if (!node->isStandard() || node->opset == opset || stopped.contains(node->op())) continue;
    if (node->is({"Resize", "Upsample"})) {
      if (node->opset > kNewestStudiedOpset && stopped.insert(node->op()).second)
        obstacles_.push_back({node, "this release does not know what it means in its opset"});
      continue;
    }
    if (replaced.contains(node)) continue;
    try {
      plan(*node);
    } catch (const std::exception& error) {
      const auto constant = node->is({"Constant"}) && node->output() != nullptr &&
                                    node->opset <= kNewestStudiedOpset &&
                                    (opset >= 9 || graph.canHoldInitializers(*node->scope))
                                ? graph.facts(*node->output()).constant()
                                : std::nullopt;
      if (constant && (opset >= 13 || constant->type != ElementType::BFloat16)) {
        constants_.emplace_back(node, *constant);
        continue;
      }
      stopped.insert(node->op());
      // Only the first line is kept, because onnx's messages then print the whole node.
      const std::string reason = error.what();
      obstacles_.push_back({node, reason.substr(0, reason.find('\n'))});
    }
  }

  if (graph.hasOpaqueCalls())
    obstacles_.push_back(
        {graph.main().nodes.front(), "the model's functions expand to too many nodes"});
}

OpsetConversion::~OpsetConversion() = default;

void OpsetConversion::plan(const Node& node) {
  const OpSchema* source = schemaOf(node.op(), node.opset);
  const OpSchema* target = schemaOf(node.op(), opset_);
  if (source == nullptr) throw Error("this release knows no {} in opset {}", node.op(), node.opset);
  if (target == nullptr && !(node.is({"ScatterElements"}) && opset_ >= 9))
    throw Error("opset {} has no {}", opset_, node.op());
  if (source == target && node.opset <= newestOpset()) return;

  Draft draft{&node, resolvedProto(node)};
  for (const Facts* facts : graph_.inputFacts(node)) {
    const Value* value = node.inputs[draft.inputs.size()];
    draft.inputs.push_back(facts != nullptr ? Draft::Input{value, *facts} : Draft::Input());
  }
  for (int version = node.opset; version < opset_; ++version)
    crossOpset(graph_, draft, version + 1, true);
  for (int version = node.opset; version > opset_; --version)
    crossOpset(graph_, draft, version, false);

  // In a function, the node may name inputs and attributes that this call leaves out.
  target = schemaOf(draft.proto.op_type(), opset_);
  while (std::ssize(draft.inputs) > target->max_input() && !draft.inputs.back().facts)
    draft.inputs.pop_back();
  draft.changed |= draft.inputs.size() != node.inputs.size() ||
                   std::ranges::any_of(node.proto->attribute(), [&](const auto& attribute) {
                     return !target->attributes().contains(attribute.name());
                   });
  draft.proto.clear_input();
  for (const Draft::Input& input : draft.inputs) draft.proto.add_input(input.facts ? "given" : "");
  checkSchema(draft);
  if (!draft.changed) return;
  // The index points into a node's subgraphs, so its attributes cannot be swapped for copies.
  if (!node.bodies.empty()) throw Error("it has subgraphs, and would have to change");
  drafts_.push_back(std::move(draft));
}

void OpsetConversion::checkSchema(const Draft& draft) {
  const Node& node = *draft.node;
  const OpSchema& source = *schemaOf(node.op(), node.opset);
  const OpSchema& target = *schemaOf(draft.proto.op_type(), opset_);
  target.Verify(draft.proto);

  // The type that each of "T", "T1", ... stands for.
  std::map<std::string, std::string> bound;
  const auto bind = [&](const OpSchema::FormalParameter& formal, const std::string& type) {
    if (type.empty()) return;
    if (!allows(formal, type) || (formal.GetIsHomogeneous() &&
                                  bound.emplace(formal.GetTypeStr(), type).first->second != type))
      throw Error("that opset does not allow {} for its '{}'", type, formal.GetName());
  };
  for (size_t i = 0; i < draft.inputs.size(); ++i) {
    if (const auto& facts = draft.inputs[i].facts)
      bind(formalAt(target.inputs(), i), schemaName(*facts));
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i] != nullptr)
      bind(formalAt(target.outputs(), i), schemaName(graph_.facts(*node.outputs[i])));
  }
  // Inference follows no sequence out of a subgraph.
  for (const Scope* body : node.bodies) {
    for (const Value* result : body->outputs)
      bind(formalAt(target.outputs(), 0), schemaName(graph_.facts(*result)));
  }
  for (size_t i = 0; i < draft.inputs.size() && node.isReachable(); ++i) {
    const OpSchema::FormalParameter& formal = formalAt(target.inputs(), i);
    const auto& facts = draft.inputs[i].facts;
    if (!facts || !schemaName(*facts).empty() || bound.contains(formal.GetTypeStr())) continue;
    for (const std::string& type : types_) {
      if (allows(formalAt(source.inputs(), i), type) && !allows(formal, type))
        throw Error("the type of its '{}' is not known, and fewer are allowed there",
                    formal.GetName());
    }
  }
}

void OpsetConversion::apply(Graph& graph) const {
  graph.setOpset(opset_);
  for (const Node* node : graph.nodes()) {
    if (node->isStandard() && !node->is({"Resize", "Upsample"})) graph.setOpset(*node, opset_);
  }
  for (const auto& [node, constant] : constants_)
    graph.replace(*node, {&graph.addConstant(*node, "const", constant)});
  for (const Draft& draft : drafts_) write(graph, draft);
}

void OpsetConversion::write(Graph& graph, const Draft& draft) const {
  const Node& node = *draft.node;
  Values inputs;
  for (const auto& [value, facts] : draft.inputs) {
    const auto constant = value == nullptr && facts ? facts->constant() : std::nullopt;
    inputs.push_back(constant ? &graph.addConstant(node, "const", *constant) : value);
  }
  const auto add = [&](const char* op, const Values& from, const Attributes& attributes = {}) {
    return graph.addNode(node, op, from, attributes).output();
  };
  const auto runOn = [&](const Value* input) {
    return graph.addNodeLike(node, draft.proto, {input}).output();
  };
  if (draft.flattenAt) {
    const Value* result = runOn(add("Flatten", inputs, {{"axis", *draft.flattenAt}}));
    // With allowzero, a size of 0 stays 0.
    const Attributes zeros = opset_ >= 14 ? Attributes{{"allowzero", int64_t{1}}} : Attributes();
    graph.replace(node, {add("Reshape", {result, add("Shape", inputs)}, zeros)});
  } else if (!draft.perm.empty()) {
    const Value* result = runOn(add("Transpose", inputs, {{"perm", draft.perm}}));
    graph.replace(node, {add("Transpose", {result}, {{"perm", draft.perm}})});
  } else {
    // The node stays, with its name and metadata.
    graph.setOperator(node, draft.proto.op_type());
    graph.copyAttributes(node, draft.proto);
    graph.setInputs(node, inputs);
  }
}

}  // namespace resize_fix
