#pragma once

#include "lib/graph/inference.h"
#include "lib/io/model_file.h"

namespace resize_fix {

// Infers the output of a Resize or Upsample. lib/resize provides this function, because onnx's
// inference differs from what runtimes compute.
using ResizeRule = Facts (*)(const Node& node, const InputFacts& inputs, Symbols& symbols);

// Derives types, shapes and small values on demand, and remembers them until an edit upstream.
// Shapes and folded values feed each other node by node, so one visit reaches the fixed point.
class ShapeInference final : public Inference {
 public:
  ShapeInference(const ModelFile& file, ResizeRule resizeRule)
      : file_(file), resizeRule_(resizeRule) {}

  const Facts& facts(const Value& value) override;
  std::vector<Facts> evaluate(const Node& node, const InputFacts& inputs) override;
  [[nodiscard]] Facts storedFacts(const onnx::TensorProto& tensor) const override;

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
  int loopDepth_ = 0;
};

}  // namespace resize_fix
