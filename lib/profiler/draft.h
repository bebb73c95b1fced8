#pragma once

#include <onnx/onnx_pb.h>

#include "lib/execute/device.h"
#include "lib/graph/value_info.h"
#include "lib/resampler/resampler.h"
#include "lib/support/dice.h"

namespace resize_fix {

// A small model with one resampling node, as it is being put together.
class ProbeDraft {
 public:
  // The name of the resampling node's output.
  static constexpr const char* kResampled = "resampled";

  explicit ProbeDraft(int opset);

  // Each of these returns the name of the new tensor. The data has its shape but no values yet, and
  // the axes in `dynamicAxes` get these names.
  std::string addInput(Constant tensor, const std::map<size_t, std::string>& dynamicAxes = {});
  std::string addConstant(const Constant& tensor);
  std::string addNode(std::string_view op, const std::vector<std::string>& inputs,
                      const Attributes& attributes = {}, std::string output = {},
                      const std::string& domain = {});
  // Makes the last node's result the model's output, whose type and shape are not declared yet.
  void finish();

  onnx::ModelProto model;
  Tensors inputs;
  // The quantization step of the model's Q/DQ nodes, if the data is quantized.
  std::optional<double> step;
  // These are set if the node is not a Resize: the node with the shapes of this run, and its other
  // inputs.
  std::optional<Resampler> resampler;
  std::vector<Constant> coordinates;
};

enum class Shapes : uint8_t { Static, Dynamic, Either };

// Half of these are nodes that exporters commonly write, and half are any legal node.
ProbeDraft drawResize(Dice& dice, Shapes shapes);
// One of the few nodes that most real models have, with nothing else that could make it fail.
ProbeDraft draftOfUsualResize(int64_t number);
ProbeDraft drawResampler(Dice& dice);

}  // namespace resize_fix
