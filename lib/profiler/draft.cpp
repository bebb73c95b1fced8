#include "lib/profiler/draft.h"

#include <fmt/format.h>
#include <onnx/defs/attr_proto_util.h>

namespace resize_fix {
namespace {

// The oldest IR version that supports the opset and our Q/DQ types. A backend may refuse a newer
// one.
int64_t irVersionFor(int opset) {
  constexpr auto kFirstOpsets = std::to_array<int>({10, 11, 12, 15, 19, 21, 23, 24, 25});
  return 4 + std::ranges::count_if(kFirstOpsets, [&](int first) { return first <= opset; });
}

}  // namespace

ProbeDraft::ProbeDraft(int opset) {
  model.set_ir_version(irVersionFor(opset));
  model.add_opset_import()->set_version(opset);
  model.mutable_graph()->set_name(Trial::kGraphName);
}

std::string ProbeDraft::addInput(Constant tensor,
                                 const std::map<size_t, std::string>& dynamicAxes) {
  std::string name = Trial::inputName(inputs.size());
  onnx::ValueInfoProto& input = *model.mutable_graph()->add_input();
  writeValueInfo(input, name, tensor.type, tensor.shape);
  DeclaredShape shape = declaredShapeOf(tensor.shape);
  for (const auto& [axis, symbol] : dynamicAxes) shape[axis] = {std::nullopt, symbol};
  writeShape(input, shape);
  inputs.emplace(name, std::move(tensor));
  return name;
}

std::string ProbeDraft::addConstant(const Constant& tensor) {
  onnx::TensorProto& initializer = *model.mutable_graph()->add_initializer();
  encode(tensor, initializer);
  initializer.set_name(fmt::format("constant_{}", model.graph().initializer_size()));
  return initializer.name();
}

std::string ProbeDraft::addNode(std::string_view op, const std::vector<std::string>& inputs,
                                const Attributes& attributes, std::string output,
                                const std::string& domain) {
  onnx::NodeProto& node = *model.mutable_graph()->add_node();
  node.set_op_type(std::string(op));
  node.set_name(fmt::format("node_{}", model.graph().node_size()));
  for (const std::string& input : inputs) node.add_input(input);
  node.add_output(output.empty() ? node.name() + "_output" : std::move(output));
  for (const auto& attribute : attributes) {
    std::visit(
        [&](const auto& value) {
          *node.add_attribute() = onnx::MakeAttribute(attribute.first, value);
        },
        attribute.second);
  }
  if (!domain.empty()) {
    node.set_domain(domain);
    if (model.opset_import_size() == 1) {
      onnx::OperatorSetIdProto& import = *model.add_opset_import();
      import.set_domain(domain);
      import.set_version(1);
    }
  }
  return node.output(0);
}

void ProbeDraft::finish() {
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.mutable_node()->rbegin()->set_output(0, Trial::kOutput);
  graph.add_output()->set_name(Trial::kOutput);
}

}  // namespace resize_fix
