#pragma once

#include "lib/graph/facts.h"
#include "lib/graph/node.h"

namespace resize_fix {

// Derives the facts of a graph's values, and stores them in those values until an edit upstream.
// lib/analysis implements it.
class Inference {
 public:
  virtual ~Inference() = default;

  virtual const Facts& facts(const Value& value) = 0;
  // What a node without subgraphs would give for these inputs; one entry for each output.
  virtual std::vector<Facts> evaluate(const Node& node, const InputFacts& inputs) = 0;
  // What an initializer holds, even if it can be overridden.
  [[nodiscard]] virtual Facts storedFacts(const onnx::TensorProto& tensor) const = 0;

  InputFacts inputFacts(const Node& node);
  Symbols& symbols() { return symbols_; }

 protected:
  Symbols symbols_;
};

// Facts that forget() has removed, each with the value that it belonged to.
using Forgotten = std::vector<std::pair<const Value*, Facts>>;

// Forgets the facts of these values and all that were derived from them, and moves them to `kept`.
void forget(Values values, Forgotten* kept = nullptr);
// Forgets the facts of all that the node computes.
void forget(const Node& node);

}  // namespace resize_fix
