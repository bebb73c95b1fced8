#include "lib/execute/excerpt.h"

#include <onnx/onnx_pb.h>

#include "lib/analysis/fold.h"
#include "lib/analysis/quantization.h"

namespace resize_fix {
namespace {

// Far above the longest form or chain; it bounds the recursion.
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
    auto& microsoft = *model_.add_opset_import();
    microsoft.set_domain("com.microsoft");
    microsoft.set_version(1);
    graph_.set_name("excerpt");
    graph_.add_output()->set_name(kOutput);
    names_.emplace(&end, kOutput);
    copy(*end.producer);
    return model_.SerializeAsString();
  }

 private:
  bool belongs(const Value& value, const std::string& address) const {
    const Node* node = value.producer;
    if (node == nullptr || !node->bodies.empty() || copied_.size() > kMostNodes) return false;
    return address == bounds_.resized || original_.find(address) == nullptr || isFoldable(*node) ||
           node->is({"Constant"}) || node->isQuantize() || node->isDequantize() || isBarrier(node);
  }

  const std::string& nameOf(const Value& value) {
    return names_.try_emplace(&value, "v" + std::to_string(names_.size())).first->second;
  }

  std::string read(const Value& given, bool onlyShape) {
    const Value& value = origin(given);
    const std::string address = addressOf(value);
    const bool isCut =
        address == bounds_.start || (onlyShape && original_.find(address) != nullptr);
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
    excerpt_.inputs_.try_emplace(address, Input{&value, false}).first->second.valuesMatter |=
        !onlyShape;
    return inputName(address);
  }

  void copy(const Node& node) {
    if (!copied_.insert(&node).second) return;
    onnx::NodeProto proto;
    proto.set_op_type(node.op());
    if (!node.isStandard()) proto.set_domain(node.domain());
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

Excerpt::Excerpt(Subject& subject, const Subject& original, const Bounds& bounds) {
  model_ = Cutter(*this, subject, original, bounds).cut();
}

Runnable Excerpt::runnable(const Tensors& inputs) const {
  onnx::ModelProto more;
  for (const auto& [address, input] : inputs_) {
    const Constant& tensor = inputs.at(inputName(address));
    writeValueInfo(*more.mutable_graph()->add_input(), inputName(address), tensor.type,
                   tensor.shape);
  }
  // Protobuf merges messages that follow each other.
  return {model_ + more.SerializeAsString()};
}

}  // namespace resize_fix
