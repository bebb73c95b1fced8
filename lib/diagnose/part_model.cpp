#include "lib/diagnose/part_model.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/execute/tensor_files.h"
#include "lib/io/tensors.h"

namespace resize_fix {
namespace {

// Initializers need not be inputs from this IR version on.
constexpr int64_t kIrWithPlainInitializers = 4;

using Rename = std::function<std::string(const std::string&)>;

void renameValues(onnx::GraphProto& graph, const Rename& rename) {
  for (auto* infos : {graph.mutable_input(), graph.mutable_output(), graph.mutable_value_info()}) {
    for (onnx::ValueInfoProto& info : *infos) info.set_name(rename(info.name()));
  }
  for (onnx::TensorProto& tensor : *graph.mutable_initializer())
    tensor.set_name(rename(tensor.name()));
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (auto* names : {node.mutable_input(), node.mutable_output()})
      std::ranges::transform(*names, names->begin(), rename);
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) renameValues(*attribute.mutable_g(), rename);
    }
  }
}

onnx::NodeProto& addNode(onnx::GraphProto& graph, const std::string& op, const std::string& input,
                         const std::string& output) {
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type(op);
  node.set_name(output);
  node.add_input(input);
  node.add_output(output);
  return node;
}

// Renames the graph, the inputs that are fed and the outputs as a Trial requires. Returns those
// inputs under their new names.
Tensors nameByPlaces(onnx::GraphProto& graph, const Tensors& fed) {
  std::map<std::string, std::string> names;
  Tensors inputs;
  for (const onnx::ValueInfoProto& input : graph.input()) {
    const auto tensor = fed.find(input.name());
    if (tensor == fed.end()) continue;
    if (!existsInNumpy(tensor->second.type))
      throw Error("input '{}' is {}, which a .npy file cannot hold", input.name(),
                  nameOf(tensor->second.type));
    inputs.emplace(names[input.name()] = Trial::inputName(inputs.size()), tensor->second);
  }
  for (size_t index = 0; onnx::ValueInfoProto& output : *graph.mutable_output()) {
    const std::string name = Trial::outputName(index++);
    // A value that is an input, or an output twice, cannot have both names.
    if (names.contains(output.name()))
      output.set_name(addNode(graph, "Identity", output.name(), "copy:" + name).output(0));
    names.emplace(output.name(), name);
  }
  std::set<std::string> taken;
  for (const auto& [old, name] : names) taken.insert(name);
  renameValues(graph, [&](const std::string& name) {
    const auto found = names.find(name);
    return found != names.end() ? found->second : taken.contains(name) ? name + "_before" : name;
  });
  graph.set_name(Trial::kGraphName);
  return inputs;
}

class PartWriter {
 public:
  PartWriter(const Part& part, const Reference& reference)
      : part_(part), reference_(reference), subject_(part.outline->subject()) {}

  Trial write() && {
    const onnx::ModelProto& whole = subject_.file().proto();
    model_.set_ir_version(std::max(whole.ir_version(), kIrWithPlainInitializers));
    *model_.mutable_opset_import() = whole.opset_import();
    if (part_.isStandIn) {
      writeStandIn();
    } else {
      writeNodes();
    }
    forEachTensor(model_, [&](onnx::TensorProto& tensor, const std::string& /*name*/) {
      tensor = subject_.file().withData(tensor);
    });
    Tensors inputs = nameByPlaces(graph_, fed_);
    if (model_.ByteSizeLong() > INT32_MAX) throw Error("a part of the model is larger than 2 GiB");
    return {{model_.SerializeAsString()}, std::move(inputs), 1, false};
  }

 private:
  void writeStandIn() {
    const Value& input = *part_.inputs.at(0);
    addInput(input, input.name);
    declare(*graph_.add_output(), input, addNode(graph_, "Relu", input.name, "relu:0").output(0));
  }

  void writeNodes() {
    for (const Value* value : part_.frozen) {
      const auto known = subject_.graph().facts(*value).constant();
      onnx::TensorProto& tensor = *graph_.add_initializer();
      encode(reference_.has(value->name) ? reference_.at(value->name) : known.value(), tensor);
      tensor.set_name(value->name);
    }
    std::map<size_t, const Value*> quantized;
    for (const Value* input : part_.inputs) {
      const bool isQuantized = quantizerOf(*input) != nullptr;
      addInput(*input, isQuantized ? input->name + ":float" : input->name);
      if (isQuantized) quantized.emplace(part_.outline->positionOf(*input->producer), input);
    }
    for (const Node* node : part_.nodes) {
      for (; !quantized.empty() && quantized.begin()->first < part_.outline->positionOf(*node);
           quantized.erase(quantized.begin()))
        requantize(*quantized.begin()->second);
      copy(*node);
      for (const Value* output : node->outputs) copyRecordedShape(output);
    }
    declare(*graph_.add_output(), *part_.output, part_.output->name);
  }

  // Dimensions that depend on the model's inputs stay dynamic, since some faults occur only then.
  void declare(onnx::ValueInfoProto& info, const Value& value, const std::string& name) {
    const Constant& tensor = reference_.at(value.name);
    writeValueInfo(info, name, tensor.type, tensor.shape);
    const auto& known = subject_.graph().facts(value).shape;
    if (!known || known->size() != tensor.shape.size()) return;
    Terms shape = termsOf(tensor.shape);
    for (size_t axis = 0; axis < shape.size(); ++axis)
      shape[axis] = (*known)[axis].varies ? (*known)[axis] : shape[axis];
    writeShape(info, declaredShapeOf(shape, dynamicLengths_));
  }

  void addInput(const Value& value, const std::string& name) {
    declare(*graph_.add_input(), value, name);
    fed_.emplace(name, reference_.at(value.name));
  }

  // The value is already exactly representable, so the Q/DQ pair does not change it.
  void requantize(const Value& value) {
    onnx::NodeProto& quantizer = copy(*quantizerOf(value));
    quantizer.set_input(0, value.name + ":float");
    quantizer.set_output(0, value.name + ":quantized");
    quantizer.set_name(quantizer.output(0));
    copy(*value.producer).set_input(0, quantizer.output(0));
  }

  onnx::NodeProto& copy(const Node& node) {
    for (const Value* value : readsOf(node)) {
      if (value->initializer != nullptr && !part_.outline->isData(*value) &&
          stored_.insert(value).second)
        *graph_.add_initializer() = *value->initializer;
    }
    if (!node.bodies.empty()) *model_.mutable_functions() = subject_.file().proto().functions();
    onnx::NodeProto& copied = *graph_.add_node();
    copied = *node.proto;
    // Exporters put stack traces and paths there.
    copied.clear_doc_string();
    copied.clear_metadata_props();
    return copied;
  }

  // The names of dynamic dimensions would contradict those that the inputs now have.
  void copyRecordedShape(const Value* value) {
    const auto shape =
        value != nullptr && value != part_.output ? declaredShape(*value) : std::nullopt;
    if (!shape || declaredType(*value) == ElementType::Unknown) return;
    Integers lengths;
    for (const DeclaredLength& each : *shape) {
      if (!each.length) return;
      lengths.push_back(*each.length);
    }
    writeValueInfo(*graph_.add_value_info(), value->name, declaredType(*value), lengths);
  }

  const Part& part_;
  const Reference& reference_;
  Subject& subject_;
  onnx::ModelProto model_;
  onnx::GraphProto& graph_ = *model_.mutable_graph();
  Tensors fed_;
  Terms dynamicLengths_;
  std::unordered_set<const Value*> stored_;
};

}  // namespace

std::set<std::string> tensorsFor(const Part& part) {
  std::set<std::string> names{part.output->name};
  for (const Values* values : {&part.inputs, &part.frozen}) {
    for (const Value* value : *values) names.insert(value->name);
  }
  return names;
}

Trial trialOf(const Part& part, const Reference& reference) {
  return PartWriter(part, reference).write();
}

Trial wholeTrialOf(const ModelFile& model, const Tensors& inputs, const WholeForm& form) {
  ModelFile copy(model);
  onnx::GraphProto& graph = *copy.proto().mutable_graph();
  while (std::cmp_greater(graph.output_size(), form.outputs)) graph.mutable_output()->RemoveLast();
  // A runner feeds such an input like any other.
  erase_if(*graph.mutable_initializer(), [&](const onnx::TensorProto& tensor) {
    return inputs.contains(tensor.name()) && model.hasInput(tensor.name());
  });
  if (!form.listsInitializersAsInputs &&
      erase_if(*graph.mutable_input(), [&](const onnx::ValueInfoProto& input) {
        return !inputs.contains(input.name());
      }) > 0)
    copy.proto().set_ir_version(std::max(copy.proto().ir_version(), kIrWithPlainInitializers));
  Tensors fed = nameByPlaces(graph, inputs);
  return {runnableOf(copy), std::move(fed), form.outputs, false};
}

}  // namespace resize_fix
