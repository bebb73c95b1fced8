#include "lib/verify/verify.h"

#include <cmath>

#include "lib/support/error.h"
#include "lib/verify/comparison.h"

namespace resize_fix {
namespace {

void repairOnly(ModelFile& model, const Change& change) {
  std::vector<Pass> passes(change.passes.begin(), change.passes.end());
  std::erase_if(passes, [](const Pass& pass) {
    return pass.stage == Stage::Convert || pass.stage == Stage::Adapt;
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

}  // namespace

Verification verify(const Change& change, const VerifyOptions& options) {
  if (!change.options.inputValues.empty()) {
    // The original must run with the values that the result holds.
    ModelFile pinned(change.original);
    std::vector<Pass> passes(change.passes.begin(), change.passes.end());
    std::erase_if(passes, [](const Pass& pass) { return pass.stage != Stage::Prepare; });
    runPipeline(pinned, {.inputValues = change.options.inputValues}, passes);
    Options others = change.options;
    others.inputValues.clear();
    return verify({pinned, change.result, change.report, others, change.passes}, options);
  }
  Verification verification;
  try {
    runChecks(change, options, verification);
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
