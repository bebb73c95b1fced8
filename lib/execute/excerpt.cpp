#include "lib/execute/excerpt.h"

#include <onnx/onnx_pb.h>

#include "lib/analysis/fold.h"
#include "lib/analysis/quantization.h"

namespace resize_fix {
namespace {

// Limits the recursion. It is far above the longest replacement or chain of nodes.
constexpr size_t kMostNodes = 4000;

}  // namespace

class Excerpt::Cutter {
 public:
  Cutter(Excerpt& excerpt, Subject& subject, const Subject& original, const Bounds& bounds)
      : excerpt_(excerpt), subject_(subject), original_(original), bounds_(bounds) {}

  std::string cut() && {
    const Value& end = *subject_.find(bounds_.end);
    // Initializers need not be inputs from IR version 4 on.
    model_.set_ir_version(std::max<int64_t>(subject_.file().proto().ir_version(), 4));
    model_.add_opset_import()->set_version(end.producer->isStandard() ? end.producer->opset
                                                                      : subject_.graph().opset());
    graph_.set_name(Trial::kGraphName);
    names_.emplace(&end, Trial::kOutput);
    copy(*end.producer);
    return model_.SerializeAsString();
  }

 private:
  bool belongs(const Value& value, const std::string& address) const {
    const Node* node = value.producer;
    if (node == nullptr || !node->bodies.empty() || copied_.size() > kMostNodes) return false;
    return bounds_.takesAll || address == bounds_.resized || original_.find(address) == nullptr ||
           isFoldable(*node) || node->is({"Constant"}) || node->isQuantize() ||
           node->isDequantize() || isBarrier(node);
  }

  const std::string& nameOf(const Value& value) {
    return names_.try_emplace(&value, "v" + std::to_string(names_.size())).first->second;
  }

  std::string read(const Value& given, bool onlyShape) {
    const Value& value = origin(given);
    const std::string address = addressOf(value);
    const bool isCut = address == bounds_.start ||
                       std::ranges::count(bounds_.coordinates, address) > 0 ||
                       (onlyShape && original_.find(address) != nullptr);
    if (!isCut && value.initializer != nullptr) {
      if (names_.contains(&value)) return nameOf(value);
      onnx::TensorProto& tensor = *graph_.add_initializer();
      tensor = subject_.file().withData(*value.initializer);
      tensor.set_name(nameOf(value));
      return tensor.name();
    }
    if (!isCut && belongs(value, address)) {
      copy(*value.producer);
      return nameOf(value);
    }
    auto& inputs = excerpt_.inputs_;
    auto input = std::ranges::find(inputs, address, &Input::address);
    if (input == inputs.end()) input = inputs.insert(input, {address});
    input->valuesMatter |= !onlyShape;
    return Trial::inputName(static_cast<size_t>(input - inputs.begin()));
  }

  void copy(const Node& node) {
    if (!copied_.insert(&node).second) return;
    onnx::NodeProto proto;
    proto.set_op_type(node.op());
    proto.set_name("n" + std::to_string(copied_.size()));
    if (!node.isStandard()) proto.set_domain(node.domain());
    if (!node.isStandard() && model_.opset_import_size() == 1) {
      model_.add_opset_import()->set_domain(node.domain());
      model_.mutable_opset_import(1)->set_version(1);
    }
    for (const Value* input : node.inputs)
      proto.add_input(input != nullptr ? read(*input, node.is({"Shape", "Size"})) : "");
    for (const Value* output : node.outputs)
      proto.add_output(output != nullptr ? nameOf(*output) : "");
    for (const std::string& name : node.attributeNames()) {
      const onnx::AttributeProto* found = node.findAttribute(name);
      if (found == nullptr) continue;
      onnx::AttributeProto& attribute = *proto.add_attribute();
      attribute = *found;
      attribute.set_name(name);
      if (found->has_t()) *attribute.mutable_t() = subject_.file().withData(found->t());
    }
    if (node.isQuantize()) ++excerpt_.quantizers_;
    *graph_.add_node() = std::move(proto);
  }

  Excerpt& excerpt_;
  Subject& subject_;
  const Subject& original_;
  const Bounds& bounds_;
  onnx::ModelProto model_;
  onnx::GraphProto& graph_ = *model_.mutable_graph();
  std::unordered_map<const Value*, std::string> names_;
  std::unordered_set<const Node*> copied_;
};

Excerpt::Excerpt(Subject& subject, const Subject& original, const Bounds& bounds)
    : end_(bounds.end), inputs_{{bounds.start}} {
  model_ = Cutter(*this, subject, original, bounds).cut();
}

bool Excerpt::takes(const NodeSample& sample) const {
  return std::ranges::all_of(
      inputs_, [&](const Input& input) { return sample.tensors.contains(input.address); });
}

Trial Excerpt::trialAt(const NodeSample& sample, Constant data, bool isStatic) const {
  onnx::ModelProto more;
  const auto declare = [&](onnx::ValueInfoProto& info, const std::string& name,
                           const std::string& address) {
    const Constant& tensor = sample.tensors.at(address);
    writeValueInfo(info, name, tensor.type, tensor.shape);
    if (!isStatic) writeShape(info, sample.declared.at(address));
  };
  Tensors inputs{{Trial::inputName(0), std::move(data)}};
  for (size_t i = 0; i < inputs_.size(); ++i) {
    declare(*more.mutable_graph()->add_input(), Trial::inputName(i), inputs_[i].address);
    Constant& input =
        inputs.emplace(Trial::inputName(i), sample.tensors.at(inputs_[i].address)).first->second;
    input.values.resize(elementsOf(input.shape));
  }
  onnx::ValueInfoProto& output = *more.mutable_graph()->add_output();
  output.set_name(Trial::kOutput);
  // ONNX Runtime needs no declared shape for the output, and a repaired node would contradict one.
  if (!isStatic) declare(output, Trial::kOutput, end_);
  // Protobuf merges serialized messages that are concatenated.
  return {{model_ + more.SerializeAsString()}, std::move(inputs)};
}

}  // namespace resize_fix
