#include "lib/driver/job.h"

#include <algorithm>

#include "lib/driver/other_replacements.h"
#include "lib/driver/survey.h"
#include "lib/execute/choose.h"
#include "lib/execute/expect.h"
#include "lib/io/transaction.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// The second verdict, with what the first has checked.
Verification after(const Verification& first, Verification second) {
  for (const auto list : {&Verification::checks, &Verification::caveats, &Verification::unchecked})
    (second.*list).insert((second.*list).begin(), (first.*list).begin(), (first.*list).end());
  return second;
}

// Runs the pipeline on a model, and again whenever a run of the result has changed the options.
class Fixer {
 public:
  using Fix = std::function<Report(const Request&)>;

  Fixer(std::optional<ModelFile>& model, Request options, Pipeline pipeline, Fix fix,
        Outcome& outcome)
      : model_(model),
        original_(model.value()),
        options_(std::move(options)),
        pipeline_(std::move(pipeline)),
        fix_(std::move(fix)),
        outcome_(outcome) {
    outcome_.report = fix_(options_);
  }

  Verification matchExpected(const VerifyOptions& verifyOptions, TimeLimit& time) {
    if (verifyOptions.expected.empty()) return {};
    Proposals found;
    Verification verification = compareWithExpected(change(), verifyOptions, time, found);
    if (found.empty()) return verification;
    options_.proposals = found;
    fixAgain();
    const auto isLeft = [](const Finding& finding) {
      return finding.rule == Rule::UnexpectedOutput && !finding.applied;
    };
    if (std::ranges::none_of(outcome_.report.findings, isLeft))
      return after(verification, compareWithExpected(change(), verifyOptions, time, found));
    verification.caveats.emplace_back("the model still gives other outputs than expected");
    return verification;
  }

  void suitRunner(const RunnerOptions& runner, const Log& log, const Progress& progress) {
    const Chosen chosen = chooseOn(*commandDevice(runner, progress), original_, options_,
                                   runner.limits, pipeline_, log);
    follow(chosen);
    outcome_.runner = chosen.summary;
  }

  // Returns whether the plugin is right for every node, once some are written otherwise.
  bool suitPlugin(const VerifyOptions& verifyOptions, const Log& log, const Progress& progress) {
    std::optional<Chosen> chosen;
    // If the search fails, the difference that started it is still the verdict.
    verdictOf(TimeLimit(verifyOptions.seconds, {}), [&](Verification& /*unused*/) {
      chosen = chooseOn(*pluginDevice(verifyOptions, progress), original_, options_, verifyOptions,
                        pipeline_, log);
    });
    if (!chosen || chosen->options.choices.empty() || !chosen->faults.empty()) return false;
    follow(*chosen);
    return true;
  }

  [[nodiscard]] Change change() const {
    return {original_, model_.value(), outcome_.report, options_, pipeline_};
  }

 private:
  void fixAgain() {
    model_.emplace(original_);
    outcome_.report = fix_(options_);
  }

  void follow(const Chosen& chosen) {
    options_ = chosen.options;
    if (!options_.choices.empty()) fixAgain();
    chosen.addTo(outcome_.report);
  }

  std::optional<ModelFile>& model_;
  const ModelFile original_;
  Request options_;
  Pipeline pipeline_;
  Fix fix_;
  Outcome& outcome_;
};

Options withPinsFor(const ModelFile& model, Options options, const Job& job) {
  const auto isAbsent = [&](const auto& pin) {
    return job.skipsAbsentInputs && !model.hasInput(pin.name);
  };
  std::erase_if(options.inputShapes, isAbsent);
  std::erase_if(options.inputValues, isAbsent);
  return options;
}

// A runner is to judge each node as the file has it, with its Q/DQ next to it.
Request forRunner(Request options) {
  options.hasRunner = true;
  options.tidies = options.sizes == SizesOption::Always;
  if (!options.qdq && options.targets.isGeneric()) options.qdq = QdqOption::Keep;
  return options;
}

bool isVerified(const Verification& verification) {
  return verification.result == Verification::Result::Verified;
}

// `mayChoose` lets the plugin pick other forms where it fails on a node.
Verification verifyAll(Fixer& fixer, const VerifyOptions& options,
                       const std::optional<RunnerOptions>& runner, bool mayChoose, const Log& log,
                       const Progress& progress) {
  TimeLimit time(options.seconds, progress);
  Verification expected = fixer.matchExpected(options, time);
  if (!isVerified(expected)) return expected;
  if (runner) {
    fixer.suitRunner(*runner, log, progress);
    time = TimeLimit(options.seconds, progress);
  }
  Verification verification = verify(fixer.change(), options, time);
  if (verification.result == Verification::Result::Differs && mayChoose && !runner &&
      !options.provider.empty() && fixer.suitPlugin(options, log, progress)) {
    time = TimeLimit(options.seconds, progress);
    verification = verify(fixer.change(), options, time);
  }
  return after(expected, std::move(verification));
}

}  // namespace

Outcome runJob(const Job& job, const Options& options,
               const std::optional<VerifyOptions>& verifyOptions, const WriteOptions& write,
               std::span<const Pass> passes, const Trace& trace, const Log& log,
               const Progress& progress, const std::optional<RunnerOptions>& runner) {
  Outcome outcome{job.input, job.output};
  try {
    const bool onlyChecks = job.output.empty() && !verifyOptions && !runner;
    std::optional<ModelFile> model(
        std::in_place, job.input,
        onlyChecks ? ModelFile::Data::MayBeAbsent : ModelFile::Data::Needed);
    const Request own{withPinsFor(model.value(), options, job)};
    outcome.survey = survey(model.value(), job.surveyed, own, passes, job.surveyThreads);
    const auto fix = [&](const Request& chosen) {
      return runPipeline(model.value(), chosen, passes, trace, log);
    };
    const auto quietly = [&](ModelFile& copy, const Request& request) {
      return runPipeline(copy, request, passes);
    };
    // A runner tries the other replacements itself.
    const auto original = !runner && mayOfferOtherReplacements(own) ? model : std::nullopt;
    if (verifyOptions || runner) {
      Fixer fixer(model, runner ? forRunner(own) : own, quietly, fix, outcome);
      if (verifyOptions) {
        outcome.verification =
            verifyAll(fixer, *verifyOptions, runner, !job.output.empty(), log, progress);
      } else {
        fixer.suitRunner(*runner, log, progress);
      }
    } else {
      outcome.report = fix(own);
    }
    if (original) offerOtherReplacements(*original, own, quietly, outcome.report);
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
