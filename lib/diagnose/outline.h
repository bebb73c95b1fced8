#pragma once

#include <unordered_map>

#include "lib/diagnose/reference.h"

namespace resize_fix {

class Outline;
using NodeList = std::vector<const Node*>;

// The nodes of the main graph that compute one value from some others.
struct Part {
  Outline* outline;
  const Value* output;
  // In the model's order.
  NodeList nodes{};
  // `inputs` are fed to the part. `frozen` values are stored in it as constants, instead of the
  // nodes that compute them.
  Values inputs{};
  Values frozen{};
  // Whether a single Relu is used instead of the part's nodes.
  bool isStandIn = false;

  // Two parts have the same key if they give the same model, even if they come from different
  // versions of the user's model.
  [[nodiscard]] const std::string& key() const;
  mutable std::string knownKey{};
};

// Where a model can be cut. An activation is a float or quantized tensor that depends on the
// inputs' values. Shape arithmetic, weights and indices go with the nodes that read them, since
// backends treat them in another way when they are a model's inputs or outputs.
class Outline {
 public:
  // `original` is the model that the tool was given.
  Outline(const ModelFile& model, Subject& original, const Reference& reference);

  Subject& subject() { return subject_; }
  [[nodiscard]] const NodeList& nodes() const { return nodes_; }
  [[nodiscard]] size_t positionOf(const Node& node) const { return positions_.at(&node); }
  // In the model's order.
  [[nodiscard]] const Values& activations() const { return activations_; }
  [[nodiscard]] Values activationsIn(const Part& part) const;
  [[nodiscard]] bool isActivation(const Value& value) const { return steps_.contains(&value); }
  // The part that computes an activation from the ones just before it.
  [[nodiscard]] const Part& stepTo(const Value& activation) const { return steps_.at(&activation); }
  [[nodiscard]] bool isData(const Value& value) const { return data_.contains(&value); }
  // Whether a part can store this value as a constant.
  bool canFreeze(const Value& value);
  // The addresses of the original's Resize nodes and resamplers that this node is, contains, or is
  // part of the replacement for.
  [[nodiscard]] std::set<std::string> resizesOf(const Node& node) const;

  using IsCut = std::function<bool(const Value&)>;
  // The part that computes `output`, and starts at the values for which `isCut` is true. Such a
  // value becomes an input if it is an activation, and otherwise a constant.
  Part cut(const Value& output, const IsCut& isCut);
  // The fewest parts that compute all these activations.
  std::vector<Part> cover(const Values& activations, const IsCut& isCut);

 private:
  bool suitsAsActivation(const Value& value);
  void findReplacements(Subject& original);

  Subject subject_;
  const Reference& reference_;
  NodeList nodes_;
  std::unordered_map<const Node*, size_t> positions_;
  std::unordered_set<const Value*> data_;
  Values activations_;
  std::unordered_map<const Value*, Part> steps_;
  std::unordered_map<const Node*, std::set<std::string>> resizes_;
};

// The output type of the first Q on the model's data. It is needed for a device that has no floats.
std::optional<ElementType> quantizedTypeOf(Outline& outline);

// The node's inputs, and the values of the main graph that its subgraphs read.
Values readsOf(const Node& node);

// The Q before the DQ that makes this value, if there are both. A part that reads such a value
// starts with that pair, so that its first node is quantized as it is in the model.
const Node* quantizerOf(const Value& value);

}  // namespace resize_fix
