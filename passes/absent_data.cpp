// --check goes on without a model's external data, as long as no Resize depends on it.
#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include "lib/analysis/chain.h"
#include "lib/analysis/stored_data.h"
#include "lib/io/external_data.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kAbsentData{.rule = Rule::AbsentData,
                                  .code = "RF511",
                                  .name = "absent-data",
                                  .severity = Severity::Note,
                                  .summary = "A file of external data is not there",
                                  .explanation = R"(
`--check` needs no weights, so it goes on. It stops with an error only if a Resize needs a value from that
file. Writing or verifying the model always needs it.)",
                                  .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] sum)
<int64[4] sizes = {1, 3, 8, 8}, float[1,3,8,8] bias = ["location" : "weights.bin"]> {
  y = Resize(x, "", "", sizes)
  sum = Add(y, bias)
})onnx"}};

namespace {

// The values that a Resize depends on: those from which its scales, sizes, roi, quantization and
// input shape are computed.
Values needsOf(const Graph& graph, const Node& resize) {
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
  Values needs = chainOf(parameters) + integersShaping(graph, *resize.input(0));
  std::erase_if(needs, [&](const Value* each) { return graph.facts(*each).elementCount() == 0; });
  return needs;
}

}  // namespace

Diagnostics checkAbsentData(const Context& context) {
  const ModelFile& file = context.graph.file();
  if (file.absentFiles().empty()) return {};
  for (const Node* node : context.graph.nodes()) {
    if (!isResize(*node) || node->input(0) == nullptr || node->output() == nullptr) continue;
    for (const Value* value : needsOf(context.graph, *node)) {
      if (const onnx::TensorProto* tensor = tensorOf(*value);
          tensor != nullptr && file.isAbsent(*tensor))
        throw Error("{} needs tensor '{}', but its data file '{}' is missing", node->place(),
                    value->name, externalRange(*tensor).value().location);
    }
  }
  return context
      .flag(nullptr, Rule::AbsentData,
            "the model's external data is missing ('{}'), and no Resize needs it",
            fmt::join(file.absentFiles(), "', '"))
      .help("writing or verifying the model does need it")
      .lasting();
}

}  // namespace resize_fix
