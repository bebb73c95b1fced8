#include "lib/verify/verify.h"

#include <cmath>

#include "lib/support/error.h"
#include "lib/verify/trial.h"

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
  Trial trial{change,
              options,
              runtime,
              original,
              repaired,
              result,
              pairNodes(original, result, change.report, change.options),
              {},
              verification.checks};

  WholeModelCheck whole(trial);
  const NodeChecks nodes = checkNodes(trial, !whole.hasReference());
  if (!nodes.miscomputed.empty())
    whole.dropReference("ONNX Runtime miscomputes the original's " + nodes.miscomputed);
  if (!whole.hasReference() && nodes.compared == 0)
    throw Error("the original does not run, and there is no Resize to compare");
  whole.finish();
}

}  // namespace

Verification verify(const Change& change, const VerifyOptions& options) {
  Verification verification;
  try {
    runChecks(change, options, verification);
  } catch (const Differs& differs) {
    verification.result = Verification::Result::Differs;
    verification.reason = differs.reason;
    verification.place = differs.place;
    if (const auto& gap = differs.gap;
        gap && gap->mismatch.empty() && std::isfinite(gap->largest)) {
      verification.difference = gap->largest;
      verification.inSteps = gap->inSteps;
    }
  } catch (const Error& error) {
    verification.result = Verification::Result::CouldNotCheck;
    verification.reason = error.what();
  }
  return verification;
}

}  // namespace resize_fix
