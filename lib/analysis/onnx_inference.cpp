#include "lib/analysis/onnx_inference.h"

#include <onnx/defs/schema.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <list>

#include "lib/analysis/schemas.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// Carries symbols through onnx's inference as dimension names.
class SymbolNames {
 public:
  void write(const Terms& lengths, onnx::TensorShapeProto& shape) {
    for (const Term& length : lengths) {
      auto& dimension = *shape.add_dim();
      if (length.isConstant()) {
        dimension.set_dim_value(length.integer());
      } else if (!length.isUnknown()) {
        const auto [named, added] =
            names_.try_emplace({length.symbol, length.factor}, "#" + std::to_string(names_.size()));
        terms_.emplace(named->second, length);
        dimension.set_dim_param(named->second);
      }
    }
  }

  [[nodiscard]] Terms read(const onnx::TensorShapeProto& shape) const {
    Terms lengths;
    for (const auto& dimension : shape.dim()) {
      const auto named = terms_.find(dimension.dim_param());
      if (dimension.has_dim_value()) {
        lengths.push_back(Term::ofLength(dimension.dim_value()));
      } else {
        lengths.push_back(named != terms_.end() ? named->second : Term());
      }
    }
    return lengths;
  }

 private:
  std::map<std::pair<int32_t, double>, std::string> names_;
  std::map<std::string, Term> terms_;
};

void writeType(const Facts& facts, SymbolNames& names, onnx::TypeProto& type) {
  if (facts.container) {
    type = *facts.container;
    return;
  }
  type.mutable_tensor_type()->set_elem_type(static_cast<int32_t>(facts.type));
  if (facts.shape) names.write(*facts.shape, *type.mutable_tensor_type()->mutable_shape());
}

// Names mean nothing beyond one node, so a container keeps only its fixed dimensions.
void dropNames(onnx::TypeProto& type) {
  if (type.has_sequence_type()) dropNames(*type.mutable_sequence_type()->mutable_elem_type());
  if (type.has_optional_type()) dropNames(*type.mutable_optional_type()->mutable_elem_type());
  if (!type.tensor_type().has_shape()) return;
  for (auto& dimension : *type.mutable_tensor_type()->mutable_shape()->mutable_dim()) {
    if (dimension.has_dim_param()) dimension.clear_value();
  }
}

Facts toFacts(const onnx::TypeProto& type, const SymbolNames& names) {
  Facts facts{.type = static_cast<ElementType>(type.tensor_type().elem_type())};
  if (type.tensor_type().has_shape()) facts.shape = names.read(type.tensor_type().shape());
  if (!type.has_tensor_type() && type.value_case() != onnx::TypeProto::VALUE_NOT_SET) {
    auto container = std::make_shared<onnx::TypeProto>(type);
    dropNames(*container);
    facts.container = std::move(container);
  }
  return facts;
}

class NodeContext final : public onnx::InferenceContext {
 public:
  NodeContext(const Node& node, const InputFacts& inputs) : node_(node), inputs_(inputs) {
    for (const Facts* input : inputs) {
      types_.push_back(input != nullptr ? newType() : nullptr);
      if (input != nullptr) writeType(*input, names_, *types_.back());
    }
    while (outputs_.size() < node.outputs.size()) outputs_.push_back(newType());
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    return node_.findAttribute(name);
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  size_t getNumOutputs() const override { return outputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override { return types_.at(index); }
  onnx::TypeProto* getOutputType(size_t index) override { return outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override {
    return nullptr;
  }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override {
    return nullptr;
  }

  const onnx::TensorProto* getInputData(size_t index) const override {
    const auto constant = inputs_.at(index) != nullptr ? inputs_[index]->constant() : std::nullopt;
    if (!constant) return nullptr;
    encode(*constant, tensors_.emplace_back());
    return &tensors_.back();
  }

  const onnx::TensorShapeProto* getSymbolicInput(size_t index) const override {
    const Facts* input = inputs_.at(index);
    if (input == nullptr || !input->values || input->type != ElementType::Int64) return nullptr;
    names_.write(*input->values, shapes_.emplace_back());
    return &shapes_.back();
  }

  [[nodiscard]] std::vector<Facts> outputs() const {
    std::vector<Facts> facts;
    facts.reserve(outputs_.size());
    for (const onnx::TypeProto* type : outputs_) facts.push_back(toFacts(*type, names_));
    return facts;
  }

 private:
  onnx::TypeProto* newType() { return google::protobuf::Arena::Create<onnx::TypeProto>(&arena_); }

  // Each axis is a separate Protobuf message, and allocating those on the heap would take longer
  // than the inference.
  alignas(8) std::array<char, 4096> room_{};
  google::protobuf::Arena arena_{room_.data(), room_.size()};
  const Node& node_;
  const InputFacts& inputs_;
  mutable SymbolNames names_;
  std::vector<onnx::TypeProto*> types_;
  std::vector<onnx::TypeProto*> outputs_;
  mutable std::list<onnx::TensorProto> tensors_;
  mutable std::list<onnx::TensorShapeProto> shapes_;
};

// onnx's inference does not validate the node: it divides by strides, indexes by rank and allocates
// by size. So we call it only for nodes that cannot make it crash.
bool isSafeToInfer(const Node& node, const onnx::OpSchema& schema, const InputFacts& inputs) {
  const auto& formal = schema.inputs();
  for (size_t i = 0; i < inputs.size() && !formal.empty(); ++i) {
    const bool optional =
        formal[std::min(i, formal.size() - 1)].GetOption() == onnx::OpSchema::Optional;
    if (inputs[i] == nullptr && !optional) return false;
  }
  const auto inRange = [](int64_t value) { return value > 0 && value <= limits::kLength; };
  for (const char* name : {"strides", "dilations", "kernel_shape"}) {
    if (!std::ranges::all_of(node.attribute<Integers>(name).value_or(Integers()), inRange))
      return false;
  }
  for (const char* name : {"blocksize", "group", "num_outputs"}) {
    if (!inRange(node.attribute<int64_t>(name).value_or(1))) return false;
  }
  if (node.attribute<int64_t>("num_outputs").value_or(0) > std::ssize(node.outputs)) return false;

  // These operators read a shape from an input, with one element per axis.
  if (node.is({"Expand", "ConstantOfShape", "Reshape"}) && !inputs.empty() &&
      inputs.back() != nullptr &&
      inputs.back()->elementCount() > static_cast<int64_t>(limits::kRank))
    return false;
  if (node.is({"Conv", "ConvTranspose", "ConvInteger", "QLinearConv", "DeformConv"})) {
    const Facts* weights = factsAt(inputs, node.is({"QLinearConv"}) ? 3 : 1);
    if (weights != nullptr && weights->shape && inputs[0]->shape &&
        (weights->shape->size() != inputs[0]->shape->size() || weights->shape->size() < 3))
      return false;
  }
  return true;
}

// Operators whose inference needs a subgraph, or reads its inputs unchecked, count as unknown.
bool isFollowed(const Node& node) {
  return !node.is({"If", "Loop", "Scan", "SequenceMap", "STFT", "MelWeightMatrix", "HannWindow",
                   "HammingWindow", "BlackmanWindow", "TfIdfVectorizer", "MaxUnpool", "MaxRoiPool",
                   "NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"});
}

// ONNX Runtime's fused and quantized operators that shape their output as a standard one does.
const char* standardTwinOf(const Node& node) {
  if (node.domain() != "com.microsoft") return nullptr;
  if (node.op() == "FusedConv") return "Conv";
  if (node.op() == "FusedGemm") return "Gemm";
  if (node.op() == "GridSample") return "GridSample";
  const bool pools = node.op() == "QLinearAveragePool" &&
                     node.attribute<int64_t>("channels_last").value_or(0) == 0;
  return pools ? "AveragePool" : nullptr;
}

std::vector<Facts> inferAs(const char* op, const Node& node, InputFacts inputs) {
  const int opset = std::string_view(op) == "GridSample" ? 16 : 13;
  const onnx::OpSchema& schema = *schemaOf(op, opset);
  inputs.resize(static_cast<size_t>(schema.min_input()));
  onnx::NodeProto proto = resolvedProto(node);
  proto.clear_domain();
  proto.set_op_type(op);
  proto.mutable_input()->DeleteSubrange(std::min(schema.min_input(), proto.input_size()),
                                        std::max(0, proto.input_size() - schema.min_input()));
  erase_if(*proto.mutable_attribute(), [&](const onnx::AttributeProto& each) {
    return !schema.attributes().contains(each.name());
  });
  Node twin = node;
  twin.proto = &proto;
  twin.opset = opset;
  return inferWithOnnx(twin, inputs);
}

}  // namespace

onnx::NodeProto resolvedProto(const Node& node) {
  onnx::NodeProto proto = *node.proto;
  proto.clear_attribute();
  for (const std::string& name : node.attributeNames()) {
    *proto.add_attribute() = *node.findAttribute(name);
    proto.mutable_attribute()->rbegin()->set_name(name);
  }
  return proto;
}

std::vector<Facts> inferWithOnnx(const Node& node, const InputFacts& inputs) {
  if (const char* twin = standardTwinOf(node)) return inferAs(twin, node, inputs);
  const onnx::OpSchema* schema =
      node.isStandard() && isFollowed(node) ? schemaOf(node.op(), node.opset) : nullptr;
  if (schema == nullptr || !schema->has_type_and_shape_inference_function() ||
      !isSafeToInfer(node, *schema, inputs))
    return std::vector<Facts>(node.outputs.size());

  NodeContext context(node, inputs);
  try {
    if (node.scope->root->function != nullptr) {
      schema->Verify(resolvedProto(node));
    } else {
      schema->Verify(*node.proto);
    }
    schema->GetTypeAndShapeInferenceFunction()(context);
    return context.outputs();
  } catch (const std::exception&) {
    // The types are set first, and hold even where the shapes contradict each other.
    std::vector<Facts> outputs = context.outputs();
    for (Facts& output : outputs) {
      output.shape.reset();
      output.isContradicted = true;
    }
    return outputs;
  }
}

Facts factsOfType(const onnx::TypeProto& type) {
  return toFacts(type, {});
}

onnx::TypeProto typeOfFacts(const Facts& facts) {
  SymbolNames names;
  onnx::TypeProto type;
  writeType(facts, names, type);
  return type;
}

}  // namespace resize_fix
