// --check goes on without a model's external data, as long as no Resize depends on it.
#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/analysis/quantization.h"
#include "lib/analysis/upstream.h"
#include "lib/io/external_data.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

const onnx::TensorProto* tensorOf(const Value& value) {
  const Node* constant = value.madeBy({"Constant"});
  const onnx::AttributeProto* attribute =
      constant != nullptr ? constant->findAttribute("value") : nullptr;
  return attribute != nullptr ? &attribute->t() : value.initializer;
}

// What its scales, sizes, roi and quantization are computed from, and its input's shape.
Values needsOf(Graph& graph, const Node& resize) {
  Values parameters;
  const auto addParameters = [&](const Node& node) {
    for (size_t input = 1; input < node.inputs.size(); ++input)
      parameters.push_back(node.input(input));
  };
  addParameters(resize);
  const Node* source = origin(*resize.input(0)).producer;
  if (source != nullptr && source->isDequantize()) addParameters(*source);
  for (const Use& use : readersOf(*resize.output()).uses) {
    if (use.node->isQuantize()) addParameters(*use.node);
  }
  Values needs = upstreamOf(parameters, isComputedFromValues);
  const auto isUnsettled = [&](const Value& value) {
    const Facts& facts = graph.facts(value);
    return !facts.staticShape() || (facts.type == ElementType::Int64 && !facts.numbers());
  };
  std::ranges::copy_if(
      upstreamOf({resize.input(0)}, isUnsettled), std::back_inserter(needs),
      [&](const Value* each) { return graph.facts(*each).type == ElementType::Int64; });
  std::erase_if(needs, [&](const Value* each) { return graph.facts(*each).elementCount() == 0; });
  return needs;
}

}  // namespace

void noteAbsentData(Context& context) {
  const ModelFile& file = context.graph.file();
  if (file.absentFiles().empty()) return;
  for (const Node* node : context.graph.nodes()) {
    if (!isResize(*node) || node->input(0) == nullptr || node->output() == nullptr) continue;
    for (const Value* value : needsOf(context.graph, *node)) {
      if (const onnx::TensorProto* tensor = tensorOf(*value);
          tensor != nullptr && file.isAbsent(*tensor))
        throw Error("{} needs tensor '{}', but its data file '{}' is missing", node->place(),
                    value->name, externalRange(*tensor).value().location);
    }
  }
  context
      .flag(nullptr, Rule::AbsentData,
            "its external data is missing ('{}'), and no Resize needs it",
            fmt::join(file.absentFiles(), "', '"))
      .help("writing or verifying the model does need it")
      .leaveForGood();
}

}  // namespace resize_fix
