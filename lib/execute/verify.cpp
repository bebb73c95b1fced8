#include "lib/execute/verify.h"

#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>

#include "lib/execute/comparison.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

void runChecks(const Change& change, const VerifyOptions& options, TimeLimit& time,
               Verification& verification) {
  Runtime runtime({findLibraries(options).runtime}, time);
  verification.runtimeVersion = runtime.version();
  ModelFile repairedFile(change.original);
  repairOnly(repairedFile, change.options, change.pipeline);
  std::optional<Subject> unlowered;
  if (change.options.like || !change.options.proposals.empty())
    unlowered.emplace(unloweredOf(change.original, change.options, change.pipeline));
  Subject original(change.original);
  Subject repaired(repairedFile);
  Subject result(change.result);
  Comparison comparison{change,
                        options,
                        runtime,
                        time,
                        original,
                        repaired,
                        unlowered ? *unlowered : repaired,
                        result,
                        pairNodes(original, result, change.report),
                        verification};

  WholeModelCheck whole(comparison);
  const NodeChecks nodes = checkNodes(comparison, !whole.hasReference());
  verification.movedValues = nodes.moved;
  if (!nodes.miscomputed.empty())
    whole.dropReference("ONNX Runtime miscomputes the original's " + nodes.miscomputed);
  whole.finish();
  if (nodes.compared > 0) return;
  if (verification.checks.empty()) throw OutOfTime();
  if (!whole.hasReference())
    throw Error("the original does not run, and there is no Resize to compare");
}

// Both models must take the same inputs. So the pinned values are applied to the original, and the
// inputs that the result no longer reads are added back to it.
void runChecksOnSameInputs(const Change& change, const VerifyOptions& options, TimeLimit& time,
                           Verification& verification) {
  const auto removesInput = [](const Finding& finding) {
    return finding.rule == Rule::UnreadInput;
  };
  if (change.options.inputValues.empty() &&
      std::ranges::none_of(change.report.findings, removesInput)) {
    runChecks(change, options, time, verification);
    return;
  }
  const ModelFile original = pinnedOf(change.original, change.options, change.pipeline);
  ModelFile result(change.result);
  auto& inputs = *result.proto().mutable_graph()->mutable_input();
  const onnx::GraphProto& graph = original.proto().graph();
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (std::ranges::count(inputs, input.name(), &onnx::ValueInfoProto::name) == 0 &&
        std::ranges::count(graph.initializer(), input.name(), &onnx::TensorProto::name) == 0)
      *inputs.Add() = input;
  }
  Request others = change.options;
  others.inputValues.clear();
  runChecks({original, result, change.report, others, change.pipeline}, options, time,
            verification);
}

}  // namespace

ModelFile pinnedOf(const ModelFile& original, Request options, const Pipeline& pipeline) {
  ModelFile pinned(original);
  options.extent = Request::Extent::Inputs;
  pipeline(pinned, options);
  return pinned;
}

void repairOnly(ModelFile& model, Request options, const Pipeline& pipeline) {
  options.extent = Request::Extent::Repairs;
  pipeline(model, options);
}

ModelFile unloweredOf(const ModelFile& original, const Request& options, const Pipeline& pipeline) {
  Request respelling = options;
  respelling.repairsMayLower = !options.like && options.proposals.empty();
  ModelFile file(original);
  repairOnly(file, respelling, pipeline);
  return file;
}

Verification verdictOf(const TimeLimit& time, const std::function<void(Verification&)>& checks) {
  Verification verification;
  try {
    checks(verification);
  } catch (const OutOfTime&) {
    verification.result = Verification::Result::CouldNotCheck;
    verification.reason = time.describe() + " ended the run before anything was compared";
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

Verification verify(const Change& change, const VerifyOptions& options, TimeLimit& time) {
  return verdictOf(time, [&](Verification& verification) {
    runChecksOnSameInputs(change, options, time, verification);
    if (!verification.unchecked.empty())
      verification.caveats.push_back(fmt::format("{} left unchecked: {}", time.describe(),
                                                 fmt::join(verification.unchecked, ", ")));
  });
}

}  // namespace resize_fix
