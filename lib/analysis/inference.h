#pragma once

#include "lib/graph/facts.h"
#include "lib/graph/node.h"
#include "lib/io/model_file.h"

namespace resize_fix {

// The output of a Resize or Upsample. lib/resize knows it; onnx's answer is not what runtimes do.
using ResizeRule = Facts (*)(const Node& node, const InputFacts& inputs, Symbols& symbols);

// Derives types, shapes and small values on demand, and remembers them until an edit upstream.
// Shapes and folded values feed each other node by node, so one visit reaches the fixed point.
class Inference {
 public:
  Inference(const ModelFile& file, ResizeRule resizeRule) : file_(file), resizeRule_(resizeRule) {}

  const Facts& facts(const Value& value);
  InputFacts inputFacts(const Node& node);
  // What a node without subgraphs would give for these inputs; one entry an output.
  std::vector<Facts> evaluate(const Node& node, const InputFacts& inputs);
  // What an initializer holds, even if it can be overridden.
  Facts storedFacts(const onnx::TensorProto& tensor) const;

  // Forgets what was derived from here on.
  void forget(const Value& value);
  void forget(const Node& node);

  Symbols& symbols() { return symbols_; }

 private:
  void derive(const Value& value);
  void deriveNode(const Node& node);
  void bindBody(const Scope& body);
  void settleLoop(const Scope& body, size_t firstState, size_t firstResult, size_t states);
  std::vector<Facts> controlFlowOutputs(const Node& node);
  Facts constantNodeFacts(const Node& node) const;
  Facts declaredFacts(const Value& input);
  void remember(const Value& value, Facts facts);

  const ModelFile& file_;
  ResizeRule resizeRule_;
  Symbols symbols_;
  int loopDepth_ = 0;
};

}  // namespace resize_fix
