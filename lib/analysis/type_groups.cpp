#include "lib/analysis/type_groups.h"

#include <onnx/defs/schema.h>

#include <algorithm>

#include "lib/analysis/schemas.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

using Formal = onnx::OpSchema::FormalParameter;

std::vector<ElementType> typesOf(const Formal& formal) {
  std::vector<ElementType> types;
  for (int number = 1; number <= onnx::TensorProto::DataType_MAX; ++number) {
    const std::string name = "tensor(" + lowercase(onnx::TensorProto::DataType_Name(number)) + ")";
    const auto isNamed = [&](const std::string* each) { return *each == name; };
    if (const auto type = static_cast<ElementType>(number);
        isDecodable(type) && std::ranges::any_of(formal.GetTypes(), isNamed))
      types.push_back(type);
  }
  return types;
}

}  // namespace

std::vector<TypeGroup> typeGroupsOf(const Node& node) {
  const onnx::OpSchema* schema =
      node.isStandard() && node.bodies.empty() ? schemaOf(node.op(), node.opset) : nullptr;
  if (schema == nullptr || schema->inputs().empty() || schema->outputs().empty() ||
      std::ssize(node.inputs) > schema->max_input())
    return {};
  std::vector<std::string> variables;
  std::vector<TypeGroup> groups;
  const auto indexOf = [&](const Formal& formal) {
    return static_cast<size_t>(std::ranges::find(variables, formal.GetTypeStr()) -
                               variables.begin());
  };
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    const Formal& formal = formalAt(schema->inputs(), input);
    if (node.input(input) == nullptr || !formal.GetIsHomogeneous()) continue;
    if (indexOf(formal) == groups.size()) {
      variables.push_back(formal.GetTypeStr());
      groups.push_back({{}, {}, typesOf(formal)});
    }
    groups[indexOf(formal)].inputs.push_back(input);
  }
  for (size_t output = 0; output < node.outputs.size(); ++output) {
    const size_t index = indexOf(formalAt(schema->outputs(), output));
    if (index < groups.size() && node.output(output) != nullptr)
      groups[index].outputs.push_back(node.output(output));
  }
  return groups;
}

}  // namespace resize_fix
