#include "lib/job/job.h"

#include <algorithm>

#include "lib/io/transaction.h"
#include "lib/support/error.h"
#include "lib/verify/expect.h"

namespace resize_fix {
namespace {

// The second verdict, with what the first has checked.
Verification after(const Verification& first, Verification second) {
  for (const auto list : {&Verification::checks, &Verification::caveats, &Verification::unchecked})
    (second.*list).insert((second.*list).begin(), (first.*list).begin(), (first.*list).end());
  return second;
}

// Runs the pipeline on `model` and verifies the result. Where --expect finds other readings, the
// pipeline starts again with those.
void fixAndVerify(std::optional<ModelFile>& model, Options options,
                  const VerifyOptions& verifyOptions, std::span<const Pass> passes,
                  const std::function<Report(const Options&)>& fix, const Progress& progress,
                  Outcome& outcome) {
  const ModelFile original(model.value());
  outcome.report = fix(options);
  TimeLimit time(verifyOptions.seconds, progress);
  const auto change = [&] {
    return Change{original, model.value(), outcome.report, options, passes};
  };
  Verification verification;
  Proposals found;
  if (!verifyOptions.expected.empty())
    verification = compareWithExpected(change(), verifyOptions, time, found);
  if (!found.empty()) {
    options.proposals = found;
    model.emplace(original);
    outcome.report = fix(options);
    const auto isLeft = [](const Finding& finding) {
      return finding.rule == Rule::UnexpectedOutput && !finding.applied;
    };
    if (std::ranges::any_of(outcome.report.findings, isLeft)) {
      verification.caveats.emplace_back("the model still gives other outputs than expected");
    } else {
      verification = after(verification, compareWithExpected(change(), verifyOptions, time, found));
    }
  }
  if (verification.result == Verification::Result::Verified)
    verification = after(verification, verify(change(), verifyOptions, time));
  outcome.verification = std::move(verification);
}

}  // namespace

Outcome runJob(const Job& job, const Options& options,
               const std::optional<VerifyOptions>& verifyOptions, const WriteOptions& write,
               std::span<const Pass> passes, const Trace& trace, const Log& log,
               const Progress& progress) {
  Outcome outcome{job.input, job.output};
  try {
    const bool onlyChecks = job.output.empty() && !verifyOptions;
    std::optional<ModelFile> model(
        std::in_place, job.input,
        onlyChecks ? ModelFile::Data::MayBeAbsent : ModelFile::Data::Needed);
    const auto fix = [&](const Options& chosen) {
      return runPipeline(model.value(), chosen, passes, trace, log);
    };
    if (verifyOptions) {
      fixAndVerify(model, options, *verifyOptions, passes, fix, progress, outcome);
    } else {
      outcome.report = fix(options);
    }
    if (job.output.empty() || !outcome.whatStoppedIt().empty() ||
        (job.writesOnlyChanges && !model.value().changed()))
      return outcome;

    std::error_code failure;
    if (job.createsFolders) std::filesystem::create_directories(folderOf(job.output), failure);
    if (failure) throw Error("cannot write {}: {}", job.output, failure.message());
    outcome.unusedDataFiles = writeModel(model.value(), job.output, write);
    outcome.written = true;
  } catch (const std::bad_alloc&) {
    outcome.error = "out of memory";
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace resize_fix
