#include "lib/verify/verify.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>

#include "lib/support/error.h"
#include "lib/verify/comparison.h"

namespace resize_fix {
namespace {

void repairOnly(ModelFile& model, const Change& change) {
  std::vector<Pass> passes(change.passes.begin(), change.passes.end());
  std::erase_if(passes, [](const Pass& pass) {
    return pass.stage == Stage::Convert || pass.stage == Stage::Adapt ||
           pass.name == "remove-unread-inputs";
  });
  runPipeline(model, change.options, passes);
}

void runChecks(const Change& change, const VerifyOptions& options, Verification& verification) {
  Runtime runtime(findLibraries(options));
  verification.runtimeVersion = runtime.version();
  ModelFile repairedFile(change.original);
  repairOnly(repairedFile, change);
  Subject original(change.original);
  Subject repaired(repairedFile);
  Subject result(change.result);
  Comparison comparison{change,
                        options,
                        runtime,
                        original,
                        repaired,
                        result,
                        pairNodes(original, result, change.report, change.options),
                        {},
                        verification.checks};

  WholeModelCheck whole(comparison);
  const NodeChecks nodes = checkNodes(comparison, !whole.hasReference());
  verification.movedValues = nodes.moved;
  if (!nodes.miscomputed.empty())
    whole.dropReference("ONNX Runtime miscomputes the original's " + nodes.miscomputed);
  if (!whole.hasReference() && nodes.compared == 0)
    throw Error("the original does not run, and there is no Resize to compare");
  whole.finish();
}

// Both models must take the same inputs: the original gets the values that were pinned, and the
// result the inputs that it no longer reads.
void runChecksOnSameInputs(const Change& change, const VerifyOptions& options,
                           Verification& verification) {
  const auto removesInput = [](const Finding& finding) {
    return finding.rule == Rule::UnreadInput;
  };
  if (change.options.inputValues.empty() &&
      std::ranges::none_of(change.report.findings, removesInput)) {
    runChecks(change, options, verification);
    return;
  }
  ModelFile original(change.original);
  std::vector<Pass> passes(change.passes.begin(), change.passes.end());
  std::erase_if(passes, [](const Pass& pass) { return pass.stage != Stage::Prepare; });
  runPipeline(original, change.options, passes);
  ModelFile result(change.result);
  auto& inputs = *result.proto().mutable_graph()->mutable_input();
  const onnx::GraphProto& graph = original.proto().graph();
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (std::ranges::count(inputs, input.name(), &onnx::ValueInfoProto::name) == 0 &&
        std::ranges::count(graph.initializer(), input.name(), &onnx::TensorProto::name) == 0)
      *inputs.Add() = input;
  }
  Options others = change.options;
  others.inputValues.clear();
  runChecks({original, result, change.report, others, change.passes}, options, verification);
}

}  // namespace

Verification verify(const Change& change, const VerifyOptions& options) {
  Verification verification;
  try {
    runChecksOnSameInputs(change, options, verification);
  } catch (const Differs& differs) {
    verification.result = Verification::Result::Differs;
    verification.reason = differs.reason;
    verification.place = differs.place;
    if (const auto& deviation = differs.deviation;
        deviation && deviation->mismatch.empty() && std::isfinite(deviation->largest)) {
      verification.difference = deviation->largest;
      verification.inSteps = deviation->inSteps;
    }
  } catch (const Error& error) {
    verification.result = Verification::Result::CouldNotCheck;
    verification.reason = error.what();
  }
  return verification;
}

}  // namespace resize_fix
