#include "lib/execute/trial_model.h"

#include <onnx/onnx_pb.h>

#include "lib/analysis/stored_data.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// Compilers name the function after it.
constexpr const char* kGraphName = "main";

onnx::ModelProto parsed(const std::string& bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) throw Error("its constants are larger than 2 GiB");
  return model;
}

// Lengths that are equal in every run get one name.
class Declarer {
 public:
  void declare(onnx::ValueInfoProto& info, const std::string& name, const Facts& facts) {
    info.set_name(name);
    info.mutable_type()->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(facts.type));
    if (!facts.shape) return;
    DeclaredShape shape;
    for (const Term& length : *facts.shape)
      shape.push_back(length.isConstant() ? DeclaredLength{length.integer(), ""}
                                          : DeclaredLength{std::nullopt, nameOf(length)});
    writeShape(info, shape);
  }

 private:
  std::string nameOf(const Term& length) {
    const auto place =
        std::ranges::find_if(named_, [&](const Term& each) { return each.equals(length); }) -
        named_.begin();
    if (place == std::ssize(named_)) named_.push_back(length);
    return "d" + std::to_string(place);
  }

  Terms named_;
};

void store(onnx::GraphProto& graph, const std::string& name, const Constant& tensor) {
  onnx::TensorProto& stored = *graph.add_initializer();
  stored.set_name(name);
  encode(tensor, stored);
}

void addNode(onnx::GraphProto& graph, const std::string& op, const std::vector<std::string>& inputs,
             const std::string& output = Trial::kOutput) {
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type(op);
  node.set_name("make_" + output);
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  node.add_output(output);
}

// The data becomes a constant. A model needs an input, so the first is added to the result.
void storeData(onnx::GraphProto& graph, const Constant& data) {
  store(graph, "stored", data);
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    std::ranges::replace(*node.mutable_input(), Trial::inputName(0), "stored");
    std::ranges::replace(*node.mutable_output(), std::string(Trial::kOutput), "resized");
  }
  addNode(graph, "Add", {"resized", Trial::inputName(0)});
  *graph.mutable_input(0)->mutable_type() = graph.output(0).type();
}

Constant withValues(Constant tensor) {
  const auto count = Facts{tensor.type, termsOf(tensor.shape)}.elementCount();
  tensor.values.resize(static_cast<size_t>(count.value()));
  return tensor;
}

}  // namespace

TrialModel::TrialModel(const Excerpt& excerpt, const NodePair& pair, Subject& declaring)
    : data_(pair.bounds.start) {
  const auto factsAt = [&](const std::string& address) {
    const Value* value = declaring.find(address);
    if (value == nullptr) throw Error("it reads a value that the original does not have");
    return declaring.graph().facts(*value);
  };
  onnx::ModelProto model = parsed(excerpt.model());
  onnx::GraphProto& graph = *model.mutable_graph();
  std::map<std::string, std::string> unnamed;
  for (const auto& [address, input] : excerpt.inputs())
    unnamed.emplace(Excerpt::inputName(address), address);
  std::map<std::string, std::string> names{{Excerpt::kOutput, Trial::kOutput}};
  Declarer declarer;
  const auto rename = [&](std::string& name) {
    if (const auto input = unnamed.extract(name)) {
      names[name] = Trial::inputName(addresses_.size());
      declarer.declare(*graph.add_input(), names[name], factsAt(input.mapped()));
      addresses_.push_back(input.mapped());
    }
    if (const auto found = names.find(name); found != names.end()) name = found->second;
  };
  std::string first = Excerpt::inputName(data_);
  rename(first);
  bool isStandard = true;
  for (int count = 0; onnx::NodeProto& node : *graph.mutable_node()) {
    node.set_name("n" + std::to_string(count++));
    std::ranges::for_each(*node.mutable_input(), rename);
    std::ranges::for_each(*node.mutable_output(), rename);
    isStandard &= node.domain().empty();
  }
  if (isStandard) model.mutable_opset_import()->RemoveLast();
  declarer.declare(*graph.mutable_output(0), Trial::kOutput, factsAt(pair.bounds.end));
  hasStoredData_ = readsData() && isFloating(factsAt(data_).type) && !pair.outputGrid &&
                   !pair.inputGrid && followsFromStoredData(*declaring.find(data_));
  graph.set_name(kGraphName);
  if (hasStoredData_) graph.set_doc_string("a Resize of a constant");
  bytes_ = model.SerializeAsString();
}

Trial TrialModel::trialAt(const NodeSample& sample, Constant data, bool isStatic) const {
  onnx::ModelProto model = parsed(bytes_);
  onnx::GraphProto& graph = *model.mutable_graph();
  const Integers output = integersOf(sample.resize.outputShape()).value();
  if (hasStoredData_) {
    storeData(graph, data);
    data = withValues({data.type, output, {}});
  }
  Trial trial;
  trial.inputs.push_back(std::move(data));
  for (size_t i = 1; i < addresses_.size(); ++i)
    trial.inputs.push_back(withValues(sample.inputs.at(addresses_[i])));
  const auto declare = [&](onnx::ValueInfoProto& info, const Integers& shape) {
    // The checker wants a rank even where the model has none.
    if (isStatic || !shapeIn(info))
      writeShape(info, isStatic ? declaredShapeOf(shape) : DeclaredShape(shape.size()));
  };
  for (int i = 0; const Constant& input : trial.inputs)
    declare(*graph.mutable_input(i++), input.shape);
  declare(*graph.mutable_output(0), output);
  trial.model = model.SerializeAsString();
  return trial;
}

std::optional<Resize> TrialModel::resizeAt(const Tensors& inputs) const {
  onnx::ModelProto model = parsed(bytes_);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.clear_input();
  for (size_t i = 0; i < addresses_.size(); ++i) {
    const Constant& input = inputs.at(addresses_[i]);
    if (input.values.empty()) {
      writeValueInfo(*graph.add_input(), Trial::inputName(i), input.type, input.shape);
    } else {
      store(graph, Trial::inputName(i), input);
    }
  }
  Subject known{ModelFile(model)};
  const std::vector<const Node*> nodes = known.resizes();
  auto resize = nodes.size() == 1 ? readResize(known.graph(), *nodes[0]) : std::nullopt;
  if (!resize || !resize->isStatic() || resize->hasRuntimeParameters() || !resize->isRunnable())
    return std::nullopt;
  resize->parameter = resize->roi = nullptr;
  return resize;
}

Trial reluOf(const Constant& input, const std::optional<Grid>& grid) {
  // Versions that every backend still, or already, reads.
  onnx::ModelProto model;
  model.set_ir_version(7);
  model.add_opset_import()->set_version(13);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name(kGraphName);
  if (grid) {
    store(graph, "scale", Constant::scalar(ElementType::Float, grid->scale));
    store(graph, "zero", Constant::scalar(grid->type, grid->zeroPoint));
    addNode(graph, "QuantizeLinear", {Trial::inputName(0), "scale", "zero"}, "a");
    addNode(graph, "DequantizeLinear", {"a", "scale", "zero"}, "b");
    addNode(graph, "Relu", {"b"}, "c");
    addNode(graph, "QuantizeLinear", {"c", "scale", "zero"}, "d");
    addNode(graph, "DequantizeLinear", {"d", "scale", "zero"});
  } else {
    addNode(graph, "Relu", {Trial::inputName(0)});
  }
  writeValueInfo(*graph.add_input(), Trial::inputName(0), input.type, input.shape);
  writeValueInfo(*graph.add_output(), Trial::kOutput, input.type, input.shape);
  return {model.SerializeAsString(), {input}};
}

}  // namespace resize_fix
