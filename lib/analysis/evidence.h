#pragma once

#include <set>

#include "lib/gate/context.h"

namespace resize_fix {

// A length that something other than the node's own parameters gives its output.
struct Expectation {
  Term length;
  // "the recorded shape of 'y'", or "'skip', which Add 'a' combines it with".
  std::string source;
  // A tensor in reach of the node that has the length, and the axis where it does.
  const Value* neighbour = nullptr;
  size_t neighbourAxis = 0;
  // An output length of 1 would do too.
  bool broadcasts = false;
};

// What the rest of the file says about the shape of a Resize's output.
class Evidence {
 public:
  // Follows the output through operators that keep its lengths. Without `withRecords`, only
  // neighbours count: a declared shape is no evidence against a node that runs.
  Evidence(const Site& site, bool withDeclared);

  // Of tensors that the output is added or joined to.
  [[nodiscard]] const std::vector<Expectation>& neighbours(size_t axis) const {
    return neighbours_.at(axis);
  }
  [[nodiscard]] std::optional<Expectation> declared(size_t axis) const;
  // The neighbours' fixed length if they agree on one, else the declared one.
  [[nodiscard]] std::optional<Expectation> fixedLength(size_t axis) const;

  // Whether a declared or neighbouring shape has the input's own length on this axis.
  [[nodiscard]] bool keepsLength(size_t axis) const;

  [[nodiscard]] bool contradicts(const Resize& reading) const;
  // What shows the reading to be right: a length for each axis that it changes.
  [[nodiscard]] std::optional<std::string> confirmation(const Resize& reading) const;

 private:
  // For each axis of a tensor further on, the output's axis that has its length.
  using AxisMap = std::vector<std::optional<size_t>>;
  void follow(const Value& value, const AxisMap& axes);
  void visit(const Use& use, AxisMap axes);
  void noteNeighbours(const Use& use, const std::vector<size_t>& operands, AxisMap& axes);

  const Site& site_;
  bool withDeclared_;
  int stepsLeft_ = 24;
  std::vector<std::vector<Expectation>> neighbours_;
  std::vector<std::optional<Expectation>> declared_;
  // The names that declared shapes give each dynamic axis.
  std::vector<std::set<std::string>> names_;
};

// The node as it would read with these scales or sizes in place of its own.
std::optional<Resize> readWith(const Site& site, const Terms& values, bool asSizes);

// "h is a multiple of 32": where one length is exactly a fixed multiple of the other. Empty if it
// never is.
std::string describeProportion(Graph& graph, const Relation& relation);

// Whether `value` is computed from the node's output.
bool dependsOn(Graph& graph, const Value& value, const Node& node);

}  // namespace resize_fix
