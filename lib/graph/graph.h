#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "lib/graph/inference.h"
#include "lib/graph/node.h"
#include "lib/graph/store.h"
#include "lib/graph/value_info.h"

namespace resize_fix {

// A model with its subgraphs and functions, and the only way to edit one. Each edit keeps
// producers, uses and facts current. Passes get it as const: see lib/gate/editor.h.
class Graph {
 public:
  // Throws Error if the model is not a valid graph: it has cycles, duplicate names or missing
  // inputs.
  Graph(ModelFile& file, std::unique_ptr<Inference> (*makeInference)(const ModelFile&));

  [[nodiscard]] const Scope& main() const { return store_.scopes.front(); }
  [[nodiscard]] const std::deque<Scope>& scopes() const { return store_.scopes; }
  // Every node of every scope, each after those it depends on.
  [[nodiscard]] std::vector<const Node*> nodes() const;
  [[nodiscard]] int opset() const;
  [[nodiscard]] int64_t irVersion() const;
  [[nodiscard]] const ModelFile& file() const { return file_; }
  [[nodiscard]] bool hasOpaqueCalls() const { return store_.hasOpaqueCalls; }
  // The outputs of the Casts that loading has moved from the main graph into a subgraph.
  [[nodiscard]] const std::vector<std::string>& movedCasts() const { return store_.movedCasts; }
  // In a scope that cannot hold initializers, addConstant makes Constant nodes.
  [[nodiscard]] bool canHoldInitializers(const Scope& scope) const;
  // Grows with every edit.
  [[nodiscard]] size_t editCount() const { return edits_; }

  // The reference holds until the next edit.
  [[nodiscard]] const Facts& facts(const Value& value) const { return inference_->facts(value); }
  [[nodiscard]] InputFacts inputFacts(const Node& node) const {
    return inference_->inputFacts(node);
  }
  [[nodiscard]] Inference& inference() const { return *inference_; }
  [[nodiscard]] Symbols& symbols() const { return inference_->symbols(); }

  // Calls `edits`, and undoes all of its edits unless it returns true.
  bool attempt(const std::function<bool()>& edits);

  // Adding. A new node goes just before `anchor`, and its name starts as the anchor's does.
  const Value& addConstant(const Node& anchor, std::string_view role, const Constant& constant);
  // Its name ends in `role`, or else in the operator.
  const Node& addNode(const Node& anchor, std::string_view op, const Values& inputs,
                      const Attributes& attributes = {}, std::string_view role = {});
  // Has the operator, domain and attributes of `model`.
  const Node& addNodeLike(const Node& anchor, const onnx::NodeProto& model, const Values& inputs,
                          size_t outputCount = 1);

  // Changing a node.
  void setInputs(const Node& node, const Values& inputs);
  void setInput(const Node& node, size_t index, const Value* value);
  void setOperator(const Node& node, std::string_view op);
  void setDocString(const Node& node, std::string_view text);
  // Gives the node a unique name.
  void rename(const Node& node);
  // See Node::hasDisputedShape. It changes only what is inferred, so it counts as no edit.
  void setDisputed(const Node& node, bool isDisputed);
  void setDomain(const Node& node, const std::string& domain);
  void setAttribute(const Node& node, const std::string& name, const AttributeValue& value);
  void copyAttributes(const Node& node, const onnx::NodeProto& from);
  void removeAttribute(const Node& node, std::string_view name);
  // Removes the node. Its outputs keep their names, and now hold `results`.
  void replace(const Node& node, const Values& results);
  // Makes the consumers of `from` read `to` instead.
  void redirect(const Value& from, const Value& to);

  // Changing the model.
  void setDeclaredShape(const Value& value, const DeclaredShape& shape);
  void setDeclaredType(const Value& value, ElementType type);
  void addValueInfo(const Value& value, ElementType type, const Integers& shape);
  void pinInput(const Value& input, const DeclaredShape& shape);
  // Gives an input of the model this default value.
  void setDefault(const Value& input, const Constant& constant);
  void setMetadata(const std::string& key, const std::string& text);
  // Removes an input of the model. The input must have no consumers.
  void removeInput(const Value& input);
  // Makes an overridable initializer constant, by removing it from the model's inputs.
  void freeze(const Value& value);
  // Changes only the model's declared opset. Each node keeps its own opset until it is converted.
  void setOpset(int opset);
  void setOpset(const Node& node, int opset);
  // Loading sorts the nodes, moves misplaced Casts and skips duplicate nodes. This makes the
  // written file have those changes too.
  void keepAsLoaded(const Scope& scope);
  // Removes what edits have left unused, and nothing that was unused before.
  void removeDead();

  // Brings the protobuf up to date. The graph must not be used afterwards.
  void commit() { resize_fix::commit(file_, store_); }

 private:
  void onUndo(std::function<void()> undo);
  template <typename Item>
  void assign(Item& place, std::type_identity_t<Item> value);
  template <typename Proto>
  Proto& editProto(const Proto& proto);
  onnx::NodeProto& edit(const Node& node);
  void forgetAlsoOnUndo(const Value& value);
  void markChanged(Scope& scope);
  std::string unusedName(const Node& anchor, std::string_view role);
  Value& addValue(Scope& scope, const std::string& name);
  Node& insert(const Node& anchor, std::string_view op, const Values& inputs, size_t outputCount,
               std::string_view role = {});
  void relink(Node& node, const Values& inputs);
  void remove(Node& node);

  ModelFile& file_;
  Store store_;
  std::unique_ptr<Inference> inference_;
  std::vector<Value*> maybeDead_;
  size_t edits_ = 0;
  // During attempt(), the functions that undo each change, oldest first.
  std::optional<std::vector<std::function<void()>>> undos_;
};

}  // namespace resize_fix
