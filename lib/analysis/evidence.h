#pragma once

#include <map>
#include <set>

#include "lib/graph/graph.h"

namespace resize_fix {

// The size that one axis of the node's output should have, according to a declared shape or a
// neighbouring tensor.
struct Expectation {
  Term length;
  // Where the size comes from, as text for a message: a declared shape or a neighbouring tensor.
  std::string source;
  // A tensor in reach of the node that has the size, and the axis where it does.
  const Value* neighbour = nullptr;
  size_t neighbourAxis = 0;
  // An output size of 1 would do too.
  bool broadcasts = false;
  // The neighbour gets its size from another Resize, which may be wrong too.
  bool isResized = false;
};

// What the rest of the file says about the shape of a Resize's output.
class Evidence {
 public:
  // Follows the output through operators that keep its dimensions. Without `withDeclared`, only
  // neighbours count: a declared shape is no evidence against a node that runs.
  Evidence(const Graph& graph, const Node& node, bool withDeclared);

  // The rank of the node's input, or 0 if it is not known.
  [[nodiscard]] size_t rank() const { return neighbours_.size(); }

  // The sizes of the tensors that the output is added to or concatenated with. If one of these
  // tensors is not resized, it shows the correct size, and the resized ones are left out.
  [[nodiscard]] const std::vector<Expectation>& neighbours(size_t axis) const {
    return neighbours_.at(axis);
  }
  [[nodiscard]] std::optional<Expectation> declared(size_t axis) const;
  // The neighbours' fixed dimension if they agree on one, else the declared one.
  [[nodiscard]] std::optional<Expectation> fixedLength(size_t axis) const;

  // Whether a declared or neighbouring shape has the input's own size on this axis.
  [[nodiscard]] bool keepsLength(size_t axis) const;

  // Whether the neighbour is computed from the node's output, so that its size is no independent
  // evidence.
  [[nodiscard]] bool isEcho(const Expectation& expectation) const;

 private:
  // For each axis of a downstream tensor, the axis of the node's output that has the same size.
  using AxisMap = std::vector<std::optional<size_t>>;
  // Returns the values after this one that have some of its axes.
  Values follow(const Value& value);
  [[nodiscard]] AxisMap axesAfter(const Use& use, AxisMap axes);
  void noteNeighbours(const Use& use, const std::vector<size_t>& operands, AxisMap& axes);

  const Graph& graph_;
  const Node& node_;
  bool withDeclared_;
  std::map<const Value*, AxisMap> axes_;
  std::vector<std::vector<Expectation>> neighbours_;
  std::vector<std::optional<Expectation>> declared_;
  // The names that declared shapes give each dynamic axis.
  std::vector<std::set<std::string>> names_;
};

// What one dimension of the model's input must be.
struct Requirement {
  // "axis 2 of 'x' (h)"
  std::string subject;
  Multiples multiples;

  // The requirement under which one size of the relation is exactly a fixed multiple of the other.
  // Returns nothing if that never holds.
  static std::optional<Requirement> of(const Graph& graph, const Relation& relation);
};
// "axis 2 of 'x' (h) is a multiple of 32 and ..."
std::string describe(const std::vector<Requirement>& requirements);

}  // namespace resize_fix
