#pragma once

#include <map>
#include <string_view>

#include "lib/analysis/inference.h"
#include "lib/graph/node.h"
#include "lib/graph/store.h"
#include "lib/graph/value_info.h"

namespace resize_fix {

// A model with its subgraphs and functions, and the only way to edit one. Each edit keeps
// producers, uses and facts current.
class Graph {
 public:
  // Throws Error if the model is no graph: cycles, duplicate names, missing inputs.
  Graph(ModelFile& file, ResizeRule resizeRule);

  [[nodiscard]] const Scope& main() const { return store_.scopes.front(); }
  [[nodiscard]] const std::deque<Scope>& scopes() const { return store_.scopes; }
  // Every node of every scope, each after those it depends on.
  std::vector<const Node*> nodes();
  [[nodiscard]] int opset() const;
  [[nodiscard]] int64_t irVersion() const;
  [[nodiscard]] const ModelFile& file() const { return file_; }
  [[nodiscard]] bool hasOpaqueCalls() const { return store_.hasOpaqueCalls; }
  // The outputs of the Casts that loading has moved from the main graph into a subgraph.
  [[nodiscard]] const std::vector<std::string>& movedCasts() const { return store_.movedCasts; }
  // Where it cannot, addConstant makes Constant nodes.
  [[nodiscard]] bool canHoldInitializers(const Scope& scope) const;
  // Grows with every edit.
  [[nodiscard]] size_t editCount() const { return edits_; }

  // The reference holds until the next edit.
  const Facts& facts(const Value& value) { return inference_.facts(value); }
  InputFacts inputFacts(const Node& node);
  Inference& inference() { return inference_; }

  // Adding. A new node goes just before `anchor`, and its name starts as the anchor's does.
  const Value& addConstant(const Node& anchor, std::string_view role, const Constant& constant);
  const Node& addNode(const Node& anchor, std::string_view op, const Values& inputs,
                      const Attributes& attributes = {});
  // Has the operator and attributes of `model`.
  const Node& addNodeLike(const Node& anchor, const onnx::NodeProto& model, const Values& inputs,
                          size_t outputCount = 1);

  // Changing a node.
  void setInputs(const Node& node, const Values& inputs);
  void setInput(const Node& node, size_t index, const Value* value);
  void setOperator(const Node& node, std::string_view op);
  void setDocString(const Node& node, std::string_view text);
  // Gives it a name that no other has.
  void rename(const Node& node);
  void setDomain(const Node& node, const std::string& domain);
  void setAttribute(const Node& node, const std::string& name, const AttributeValue& value);
  void copyAttributes(const Node& node, const onnx::NodeProto& from);
  void removeAttribute(const Node& node, std::string_view name);
  // Removes the node. Its outputs keep their names, and now hold `results`.
  void replace(const Node& node, const Values& results);
  // Has the nodes that read `from` read `to`.
  void redirect(const Value& from, const Value& to);

  // Changing the model.
  void setDeclaredShape(const Value& value, const DeclaredShape& shape);
  void setDeclaredType(const Value& value, ElementType type);
  void addValueInfo(const Value& value, ElementType type, const Integers& shape);
  void pinInput(const Value& input, const DeclaredShape& shape);
  // Turns an input of the model into an initializer that cannot be overridden.
  void pinInput(const Value& input, const Constant& constant);
  // Of the model; nothing may read it.
  void removeInput(const Value& input);
  // An initializer that is no longer overridable leaves the model's inputs.
  void freeze(const Value& value);
  // The same on trial: it counts as no edit, so it must be undone.
  void setOverridable(const Value& value, bool overridable);
  // Relabels the model. Each node keeps its own opset until it is converted.
  void setOpset(int opset);
  void setOpset(const Node& node, int opset);
  // Loading sorts the nodes, moves strays and skips repeats. This has the file follow.
  void keepAsLoaded(const Scope& scope);
  // Removes what edits have left unused, and nothing that was unused before.
  void removeDead();

  // Brings the protobuf up to date. The graph must not be used afterwards.
  void commit() { resize_fix::commit(file_, store_); }

 private:
  Node& edit(const Node& node);
  void markChanged(Scope& scope);
  std::string unusedName(const Node& anchor, std::string_view role);
  Node& insert(const Node& anchor, std::string_view op, const Values& inputs, size_t outputCount);
  void unlink(Node& node, size_t index);
  void remove(Node& node);

  ModelFile& file_;
  Store store_;
  Inference inference_;
  std::vector<Value*> maybeDead_;
  size_t edits_ = 0;
};

}  // namespace resize_fix
