#include "lib/graph/opset_conversion.h"

#include <onnx/defs/schema.h>

#include <algorithm>

#include "lib/graph/onnx_inference.h"
#include "lib/support/error.h"

// Its header defines every adapter inline, with calls that the shared library does not export.
namespace onnx::version_conversion {
// NOLINTNEXTLINE(readability-identifier-naming)
ModelProto ConvertVersion(const ModelProto& model, int opset);
}  // namespace onnx::version_conversion

namespace resize_fix {

struct OpsetConversion::Rewrite {
  const Node* node;
  // Reads the node's inputs as "in0", "in1", ...
  onnx::GraphProto replacement;
};

namespace {

using onnx::OpSchema;

std::string inputName(size_t index) {
  return "in" + std::to_string(index);
}

bool allowsTypes(const OpSchema& schema, const InputFacts& inputs) {
  for (size_t i = 0; i < inputs.size() && !schema.inputs().empty(); ++i) {
    if (inputs[i] == nullptr || !isDecodable(inputs[i]->type)) continue;
    const auto& allowed = schema.inputs()[std::min(i, schema.inputs().size() - 1)].GetTypes();
    const std::string element =
        inputs[i]->type == ElementType::Float ? "float" : nameOf(inputs[i]->type);
    if (std::ranges::none_of(
            allowed, [&](const std::string* type) { return *type == "tensor(" + element + ")"; }))
      return false;
  }
  return true;
}

bool satisfies(const onnx::NodeProto& node, const OpSchema& schema) {
  try {
    schema.Verify(node);
    return !schema.deprecated();
  } catch (const std::exception&) {
    return false;
  }
}

// Whether the node reads the same under both schemas. Most new versions only add types or
// options; those that changed a meaning are listed.
bool meansTheSame(const Node& node, const InputFacts& inputs, const OpSchema& from,
                  const OpSchema& to) {
  const auto crosses = [&](int version) {
    return (from.SinceVersion() < version) != (to.SinceVersion() < version);
  };
  const auto axis =
      node.findAttribute("axis") != nullptr ? node.attribute<int64_t>("axis") : std::nullopt;
  const Facts* first = factsAt(inputs, 0);
  const size_t rank = first != nullptr && first->shape ? first->shape->size() : 0;
  if (node.is({"Softmax", "LogSoftmax", "Hardmax"}) && crosses(13) &&
      !(axis && (*axis == -1 || *axis + 1 == static_cast<int64_t>(rank))))
    return false;
  if ((node.is({"GroupNormalization"}) && crosses(21)) || (node.is({"RoiAlign"}) && crosses(16)) ||
      (node.is({"GridSample", "DFT"}) && crosses(20)) || (node.is({"Scan"}) && crosses(9)) ||
      (node.is({"Pad"}) && crosses(19) && node.attribute<std::string>("mode") == "wrap"))
    return false;
  if (node.is({"QuantizeLinear", "DequantizeLinear"}) && crosses(13) &&
      (factsAt(inputs, 1) == nullptr || inputs[1]->elementCount() != 1))
    return false;
  if (to.SinceVersion() < 11 && crosses(11)) {
    const Integers axes = node.attribute<Integers>("axes").value_or(Integers{axis.value_or(0)});
    if (std::ranges::any_of(axes, [](int64_t each) { return each < 0; })) return false;
  }
  for (const auto& [name, before] : from.attributes()) {
    const auto after = to.attributes().find(name);
    const bool defaulted = node.findAttribute(name) == nullptr && after != to.attributes().end();
    if (defaulted &&
        before.default_value.SerializeAsString() != after->second.default_value.SerializeAsString())
      return false;
  }
  return satisfies(resolvedProto(node), to) && allowsTypes(to, inputs);
}

onnx::ModelProto modelOfOneNode(const Node& node, const InputFacts& inputs,
                                const std::vector<Facts>& outputs) {
  onnx::ModelProto model;
  model.set_ir_version(onnx::IR_VERSION);
  model.add_opset_import()->set_version(node.opset);
  onnx::GraphProto& graph = *model.mutable_graph();
  onnx::NodeProto& copy = *graph.add_node() = resolvedProto(node);
  copy.clear_domain();
  for (size_t i = 0; i < inputs.size(); ++i) {
    copy.set_input(static_cast<int>(i), inputs[i] != nullptr ? inputName(i) : "");
    if (inputs[i] == nullptr) continue;
    if (const auto constant = i > 0 ? inputs[i]->constant() : std::nullopt) {
      // Where an input becomes an attribute, the converter looks for a Constant node.
      onnx::NodeProto& source = *graph.add_node();
      source.set_op_type("Constant");
      source.add_output(inputName(i));
      auto& value = *source.add_attribute();
      value.set_name("value");
      value.set_type(onnx::AttributeProto::TENSOR);
      encode(*constant, *value.mutable_t());
      graph.mutable_node()->SwapElements(graph.node_size() - 1, graph.node_size() - 2);
    } else {
      graph.add_input()->set_name(inputName(i));
      *graph.mutable_input()->rbegin()->mutable_type() = typeOfFacts(*inputs[i]);
    }
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i] == nullptr) continue;
    copy.set_output(static_cast<int>(i), "out" + std::to_string(i));
    graph.add_output()->set_name(copy.output(static_cast<int>(i)));
    *graph.mutable_output()->rbegin()->mutable_type() = typeOfFacts(outputs[i]);
  }
  return model;
}

// The commonest step down that onnx has no adapter for: a constant input was once an attribute.
std::optional<onnx::GraphProto> withInputsAsAttributes(const Node& node, const InputFacts& inputs,
                                                       const OpSchema& from, const OpSchema& to) {
  if (from.SinceVersion() < to.SinceVersion() || inputs.empty() || inputs[0] == nullptr ||
      !(node.is({"Slice", "Pad", "Clip", "Split", "Squeeze", "Unsqueeze"}) ||
        node.op().starts_with("Reduce")))
    return std::nullopt;
  onnx::GraphProto graph;
  onnx::NodeProto& copy = *graph.add_node() = resolvedProto(node);
  copy.clear_input();
  erase_if(*copy.mutable_attribute(), [&](const onnx::AttributeProto& attribute) {
    if (attribute.name() == "noop_with_empty_axes") return attribute.i() == 0;
    // Without it the parts must be equal, as they are if the axis divides.
    const auto axis = inputs[0]->shape ? resolveAxis(node.attribute<int64_t>("axis").value_or(0),
                                                     inputs[0]->shape->size())
                                       : std::nullopt;
    return attribute.name() == "num_outputs" && attribute.i() > 0 && axis &&
           (*inputs[0]->shape)[*axis].isConstant() &&
           (*inputs[0]->shape)[*axis].integer() % attribute.i() == 0;
  });
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i < to.inputs().size()) copy.add_input(inputs[i] != nullptr ? inputName(i) : "");
    if (i < to.inputs().size() || inputs[i] == nullptr) continue;
    const auto values = inputs[i]->numbers();
    if (!values || i >= from.inputs().size()) return std::nullopt;
    const std::string& formal = from.inputs()[i].GetName();
    if (formal == "steps" && std::ranges::count(*values, 1.0) == std::ssize(*values)) continue;
    auto& attribute = *copy.add_attribute();
    attribute.set_name(formal == "constant_value" ? "value" : formal);
    const bool scalar = isFloating(inputs[i]->type) && values->size() == 1;
    attribute.set_type(scalar ? onnx::AttributeProto::FLOAT : onnx::AttributeProto::INTS);
    if (scalar) attribute.set_f(static_cast<float>(roundedTo(ElementType::Float, values->front())));
    for (const double value : scalar ? Numbers() : *values) attribute.add_ints(toInteger(value));
  }
  for (int i = 0; i < copy.output_size(); ++i) {
    copy.set_output(i, "out" + std::to_string(i));
    graph.add_output()->set_name(copy.output(i));
  }
  const bool fits = satisfies(copy, to) && allowsTypes(to, {inputs[0]});
  return fits ? std::optional(graph) : std::nullopt;
}

}  // namespace

OpsetConversion::OpsetConversion(Graph& graph, int opset) : graph_(graph), opset_(opset) {
  for (const Node* node : graph.nodes()) {
    if (!node->isStandard() || node->is({"Resize", "Upsample"}) || node->opset == opset) continue;
    const auto sameOperator = [&](const Obstacle& obstacle) {
      return obstacle.node->op() == node->op();
    };
    if (std::ranges::any_of(obstacles_, sameOperator)) continue;
    try {
      plan(*node);
    } catch (const Error& error) {
      obstacles_.push_back({node, error.what()});
    }
  }
  if (graph.hasOpaqueCalls())
    obstacles_.push_back(
        {graph.main().nodes.front(), "the model's functions expand to too many nodes"});
}

OpsetConversion::~OpsetConversion() = default;

void OpsetConversion::plan(const Node& node) {
  const OpSchema* from = onnx::OpSchemaRegistry::Schema(node.op(), node.opset);
  const OpSchema* to = onnx::OpSchemaRegistry::Schema(node.op(), opset_);
  if (from == to) return;
  if (from == nullptr || to == nullptr)
    throw Error("opset {} has no {}", to == nullptr ? opset_ : node.opset, node.op());
  const InputFacts inputs = graph_.inputFacts(node);
  if (meansTheSame(node, inputs, *from, *to)) return;
  const auto refuse = [&] {
    return Error("{}-{}, as this node uses it, has no equal in {}-{}", node.op(),
                 from->SinceVersion(), node.op(), to->SinceVersion());
  };
  if (!node.bodies.empty() || !satisfies(resolvedProto(node), *from)) throw refuse();

  if (node.is({"Constant"})) {
    const auto constant =
        node.output() != nullptr ? graph_.facts(*node.output()).constant() : std::nullopt;
    if (!constant) throw refuse();
    onnx::GraphProto replacement;
    encode(*constant, *replacement.add_initializer());
    replacement.mutable_initializer(0)->set_name("out0");
    replacement.add_output()->set_name("out0");
    rewrites_.push_back({&node, std::move(replacement)});
    return;
  }
  if (auto replacement = withInputsAsAttributes(node, inputs, *from, *to)) {
    rewrites_.push_back({&node, std::move(*replacement)});
    return;
  }
  std::vector<Facts> outputs;
  outputs.reserve(node.outputs.size());
  for (const Value* output : node.outputs)
    outputs.push_back(output != nullptr ? graph_.facts(*output) : Facts());
  onnx::ModelProto converted;
  try {
    converted =
        onnx::version_conversion::ConvertVersion(modelOfOneNode(node, inputs, outputs), opset_);
  } catch (const std::exception&) {
    throw refuse();
  }
  // Some adapters only relabel, so what they return is checked.
  for (const onnx::NodeProto& result : converted.graph().node()) {
    const OpSchema* schema = onnx::OpSchemaRegistry::Schema(result.op_type(), opset_);
    if (result.op_type() == "Constant") continue;
    if (schema == nullptr || !satisfies(result, *schema) ||
        (result.op_type() == node.op() && !allowsTypes(*schema, {factsAt(inputs, 0)})))
      throw refuse();
  }
  const bool stepsDown = opset_ < node.opset;
  if (stepsDown && node.is({"Softmax", "LogSoftmax", "Hardmax", "QuantizeLinear",
                            "DequantizeLinear", "GroupNormalization", "RoiAlign", "Pad"}))
    throw refuse();
  rewrites_.push_back({&node, converted.graph()});
}

void OpsetConversion::apply() {
  graph_.setOpset(opset_);
  for (const Node* node : graph_.nodes()) {
    if (node->isStandard() && !node->is({"Resize", "Upsample"})) graph_.setOpset(*node, opset_);
  }
  for (const Rewrite& rewrite : rewrites_) splice(rewrite);
}

void OpsetConversion::splice(const Rewrite& rewrite) {
  const Node& node = *rewrite.node;
  std::map<std::string, const Value*> values{{"", nullptr}};
  for (size_t i = 0; i < node.inputs.size(); ++i) values.emplace(inputName(i), node.inputs[i]);
  for (const auto& tensor : rewrite.replacement.initializer())
    values[tensor.name()] = &graph_.addConstant(node, "const", decode(tensor));

  const auto& steps = rewrite.replacement.node();
  const auto isConstant = [](const onnx::NodeProto& step) { return step.op_type() == "Constant"; };
  const bool single = steps.size() - std::ranges::count_if(steps, isConstant) == 1;
  for (const onnx::NodeProto& step : steps) {
    if (isConstant(step)) {
      if (!values.contains(step.output(0)))
        values[step.output(0)] = &graph_.addConstant(node, "const", decode(step.attribute(0).t()));
      continue;
    }
    Values inputs;
    for (const std::string& name : step.input()) inputs.push_back(values.at(name));
    if (single) {
      // The node stays, with its name and metadata.
      graph_.setOperator(node, step.op_type());
      graph_.copyAttributes(node, step);
      graph_.setInputs(node, inputs);
      return;
    }
    const Node& added =
        graph_.addNodeLike(node, step, inputs, static_cast<size_t>(step.output_size()));
    for (size_t i = 0; i < added.outputs.size(); ++i)
      values[step.output(static_cast<int>(i))] = added.outputs[i];
  }
  Values results;
  int next = 0;
  for (const Value* output : node.outputs)
    results.push_back(output != nullptr ? values.at(rewrite.replacement.output(next++).name())
                                        : nullptr);
  graph_.replace(node, results);
}

}  // namespace resize_fix
