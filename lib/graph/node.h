#pragma once

#include <initializer_list>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <variant>
#include <vector>

#include "lib/graph/facts.h"

namespace onnx {
class AttributeProto;
class FunctionProto;
class GraphProto;
class NodeProto;
class ValueInfoProto;
}  // namespace onnx

// An index over a model's protobuf. Read it freely; edit it only through Graph.
namespace resize_fix {

struct Node;
struct Scope;

struct Use {
  Node* node;
  size_t input;
};

struct Value {
  std::string name;
  Scope* scope = nullptr;
  Node* producer = nullptr;
  std::vector<Use> uses;
  // The scopes that return it.
  std::vector<Scope*> outputOf;

  const onnx::TensorProto* initializer = nullptr;
  std::optional<size_t> inputIndex;
  const onnx::ValueInfoProto* inputInfo = nullptr;
  // Its entries among the outputs and in value_info.
  std::vector<const onnx::ValueInfoProto*> valueInfos;
  // An initializer that the caller may replace, because it is also an input.
  bool overridable = false;
  bool removed = false;

  mutable std::optional<Facts> cachedFacts;
  // This is set while a WhatIf replaces the value's facts with assumed ones.
  mutable const Facts* assumedFacts = nullptr;

  // The node that makes it, if that is one of these standard operators.
  [[nodiscard]] const Node* madeBy(std::initializer_list<std::string_view> operators) const;
  // Whether the value is an initializer or the output of a Constant node.
  [[nodiscard]] bool isStored() const;
};

// Null for an optional input that is left out.
using Values = std::vector<const Value*>;

using AttributeValue = std::variant<int64_t, float, std::string, Integers, std::vector<float>>;
using Attributes = std::vector<std::pair<std::string, AttributeValue>>;

struct Node {
  Scope* scope = nullptr;
  const onnx::NodeProto* proto = nullptr;
  std::vector<Value*> inputs;
  std::vector<Value*> outputs;
  // Where each input lists this node among its uses.
  std::vector<size_t> useSlots;
  // Subgraphs, or this call's own copy of a model-local function.
  std::vector<Scope*> bodies;
  std::list<Node*>::iterator position;
  // The version of the node's domain that the node is written for.
  int opset = 0;
  // Findings are ordered by this number. A node that we add gets the number of the node that it was
  // added for.
  size_t serial = 0;
  bool added = false;
  // The file and the runtimes disagree on the output's dimensions, so none of them counts as known.
  bool hasDisputedShape = false;
  bool removed = false;

  [[nodiscard]] const std::string& op() const;
  [[nodiscard]] const std::string& domain() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] bool isStandard() const;
  [[nodiscard]] bool is(std::initializer_list<std::string_view> standardOperators) const;
  // The standard operator, or its twin in com.microsoft.
  [[nodiscard]] bool isQuantize() const;
  [[nodiscard]] bool isDequantize() const;
  [[nodiscard]] const Scope* callee() const;
  // False in a function that nobody calls, whose inputs and attributes are not known.
  [[nodiscard]] bool isReachable() const;

  [[nodiscard]] const Value* input(size_t index) const {
    return index < inputs.size() ? inputs[index] : nullptr;
  }
  [[nodiscard]] const Value* output(size_t index = 0) const {
    return index < outputs.size() ? outputs[index] : nullptr;
  }

  // Attributes are seen as this call of the enclosing function sets them.
  [[nodiscard]] const onnx::AttributeProto* findAttribute(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> attributeNames() const;
  // T is one of AttributeValue's types. Throws Error if the attribute has another.
  template <typename T>
  [[nodiscard]] std::optional<T> attribute(std::string_view name) const;

  // "Resize 'up1'", or its output if it has no name.
  [[nodiscard]] std::string label() const;
  // The label, and the subgraphs and function that it lies in.
  [[nodiscard]] std::string place() const;
};

// The main graph, a subgraph, or one call's copy of a function.
struct Scope {
  const onnx::GraphProto* graph = nullptr;
  const onnx::FunctionProto* function = nullptr;
  // What `function` is a copy of.
  const onnx::FunctionProto* original = nullptr;
  // The control-flow node or call; null for the main graph and a function that nobody calls.
  Node* owner = nullptr;
  // The main graph or function that contains this scope.
  Scope* root = nullptr;
  // The name of the owner's attribute that holds this subgraph.
  std::string attribute;

  std::list<Node*> nodes;
  std::vector<Value*> inputs;
  std::vector<Value*> outputs;
  std::vector<Value*> values;
  // The values of enclosing scopes that this scope read when it was loaded.
  std::vector<Value*> captured;
  // For a root scope, all names in it and in its subgraphs.
  std::unordered_set<std::string> names;

  // Nodes of `nodes` that the file has more than once, with one entry per duplicate.
  std::vector<const Node*> repeats;

  // For a function: it has other calls too, so an edit for this call creates a second function.
  bool shared = false;
  bool wasUnsorted = false;
  bool needsSorting = false;
  bool changed = false;

  // " in function 'f'", " in body of Loop 'l'"; empty for the main graph.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] bool isMain() const { return graph != nullptr && owner == nullptr; }
};

// Runtimes inline functions, so these two look through calls.
// The value that a function's input or a call's output stands for; otherwise the value itself.
const Value& origin(const Value& value);
struct Readers {
  std::vector<Use> uses;
  bool returned = false;
};
Readers readersOf(const Value& value);

// The value's name with the path to its scope. It is the same in the original and the fixed model.
std::string addressOf(const Value& value);

// "initializer 's'", "input 'x'" or the label of its producer.
std::string describeMaker(const Value& value);

}  // namespace resize_fix
