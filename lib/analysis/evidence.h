#pragma once

#include <map>
#include <set>

#include "lib/graph/graph.h"

namespace resize_fix {

// A size that something other than the node's own parameters gives its output.
struct Expectation {
  Term length;
  // "the recorded shape of 'y'", or "'skip', which Add 'a' combines it with".
  std::string source;
  // A tensor in reach of the node that has the size, and the axis where it does.
  const Value* neighbour = nullptr;
  size_t neighbourAxis = 0;
  // An output size of 1 would do too.
  bool broadcasts = false;
  // The neighbour has its size from another Resize, which may be just as wrong.
  bool isResized = false;
};

// What the rest of the file says about the shape of a Resize's output.
class Evidence {
 public:
  // Follows the output through operators that keep its dimensions. Without `withDeclared`, only
  // neighbours count: a declared shape is no evidence against a node that runs.
  Evidence(const Graph& graph, const Node& node, bool withDeclared);

  // Of the node's input; 0 if that is not known.
  [[nodiscard]] size_t rank() const { return neighbours_.size(); }

  // Of tensors that the output is added or joined to. Where one of them is not resized, it shows
  // the size, and those that are resized are left out.
  [[nodiscard]] const std::vector<Expectation>& neighbours(size_t axis) const {
    return neighbours_.at(axis);
  }
  [[nodiscard]] std::optional<Expectation> declared(size_t axis) const;
  // The neighbours' fixed dimension if they agree on one, else the declared one.
  [[nodiscard]] std::optional<Expectation> fixedLength(size_t axis) const;

  // Whether a declared or neighbouring shape has the input's own size on this axis.
  [[nodiscard]] bool keepsLength(size_t axis) const;

  // Whether the neighbour is computed from the output, and so only repeats what the node says.
  [[nodiscard]] bool isEcho(const Expectation& expectation) const;

 private:
  // For each axis of a tensor further on, the output's axis that has its size.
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

  // Where one size is exactly a fixed multiple of the other. Nothing if it never is.
  static std::optional<Requirement> of(const Graph& graph, const Relation& relation);
};
// "axis 2 of 'x' (h) is a multiple of 32 and ..."
std::string describe(const std::vector<Requirement>& requirements);

}  // namespace resize_fix
